"""Ordinary differences between two amplifiers or two rooms, applied to a raw signal."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from typing import Literal, NamedTuple

import numpy as np
import scipy

from rtscreen.values import Array
from rtscreen_offline.audit.facts import Fact

MAINS_UV = 15.0  # RMS; usual among the recordings of Mumtaz2016 that show any
LINE_UV = 5.0  # RMS; about half of the interference in that cohort
LINE_HZ = (4.0, 7.0)
NOISE_UV = 0.1  # per √Hz, which is 1 µV RMS up to 100 Hz
SLOW_HZ, FAST_HZ = 128.0, 500.0


class Raw(NamedTuple):
    signal: Array  # (electrodes, samples), starting at zero
    sfreq: float
    microvolt: float = 1.0  # its size in the signal's unit


class Change(NamedTuple):
    name: str
    apply: Callable[[Raw, np.random.Generator], Raw]
    facts: tuple[Fact, ...] = ()  # those of the audit's that it alters
    highest_hz: float = 0.0  # the rate must be more than twice this


@cache
def _butterworth(kind: Literal["high", "low"], hz: float, order: int, sfreq: float) -> Array:
    return scipy.signal.butter(order, hz, kind, fs=sfreq, output="sos")


def _filtered(
    kind: Literal["high", "low"], hz: float, order: int, raw: Raw, _: np.random.Generator
) -> Raw:
    sections = _butterworth(kind, hz, order, raw.sfreq)
    return raw._replace(signal=scipy.signal.sosfilt(sections, raw.signal))


def _band(raw: Raw, rng: np.random.Generator) -> Raw:
    return _filtered("low", 33, 8, _filtered("high", 1.3, 4, raw, rng), rng)


def _amplified(gain: float, raw: Raw, _: np.random.Generator) -> Raw:
    return raw._replace(signal=gain * raw.signal)


def _with_tone(hz: float, rms_uv: float, raw: Raw, rng: np.random.Generator) -> Raw:
    """Electrodes pick a tone up unequally, so an average reference does not cancel it."""
    times = np.arange(raw.signal.shape[1]) / raw.sfreq
    tone = np.sqrt(2) * rms_uv * raw.microvolt * np.sin(2 * np.pi * (hz * times + rng.random()))
    return raw._replace(signal=raw.signal + rng.uniform(0.5, 1.5, (len(raw.signal), 1)) * tone)


def _with_line(raw: Raw, rng: np.random.Generator) -> Raw:
    return _with_tone(rng.uniform(*LINE_HZ), LINE_UV, raw, rng)


def _with_noise(raw: Raw, rng: np.random.Generator) -> Raw:
    rms = NOISE_UV * raw.microvolt * np.sqrt(raw.sfreq / 2)
    return raw._replace(signal=raw.signal + rms * rng.standard_normal(raw.signal.shape))


def _resampled(top_hz: float, raw: Raw, _: np.random.Generator) -> Raw:
    slower = raw.sfreq > 1.2 * SLOW_HZ > 2.4 * top_hz
    sfreq = SLOW_HZ if slower else FAST_HZ if raw.sfreq < 0.8 * FAST_HZ else 2 * raw.sfreq
    ratio = Fraction(sfreq / raw.sfreq).limit_denominator(1000)
    signal = scipy.signal.resample_poly(
        raw.signal, *ratio.as_integer_ratio(), axis=1, window=("kaiser", 9.0), padtype="line"
    )
    return raw._replace(signal=signal, sfreq=sfreq)


def changes(top_hz: float = 0.0) -> list[Change]:
    """List the changes. `top_hz` is the highest frequency that the model reads."""
    low, high, mains = (Fact.LOW_ROLL_OFF,), (Fact.HIGH_ROLL_OFF,), (Fact.MAINS,)
    return [
        Change("high-pass at 0.1 Hz", partial(_filtered, "high", 0.1, 1), low),
        Change("high-pass at 2 Hz", partial(_filtered, "high", 2, 2), low),
        Change("low-pass at 70 Hz", partial(_filtered, "low", 70, 2), high, 70),
        Change("low-pass at 30 Hz", partial(_filtered, "low", 30, 4), high, 30),
        Change("steep 1.3-33 Hz filter", _band, low + high, 33),
        Change("gain 10% lower", partial(_amplified, 0.9)),
        Change("gain 10% higher", partial(_amplified, 1.1)),
        Change("mains at 50 Hz", partial(_with_tone, 50, MAINS_UV), mains, 50),
        Change("mains at 60 Hz", partial(_with_tone, 60, MAINS_UV), mains, 60),
        Change("line at 4-7 Hz", _with_line, (Fact.SLOW_LINE,)),
        Change("sensor noise", _with_noise),
        Change("another rate", partial(_resampled, top_hz), (Fact.RATE,)),
    ]
