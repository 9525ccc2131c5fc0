"""The names of what the audit tests."""

from enum import StrEnum


class Fact(StrEnum):
    CHANNELS = "channel count"
    RATE = "sampling rate"
    DATE = "recording date"
    DURATION = "duration"
    MAINS = "mains power"
    LOW_ROLL_OFF = "roll-off below 2 Hz"
    HIGH_ROLL_OFF = "roll-off above 30 Hz"
    SLOW_LINE = "narrow line below 8 Hz"
    FAST_LINE = "narrow line above 14 Hz"
    SITE = "site"
    AGE = "age"
    SEX = "sex"
