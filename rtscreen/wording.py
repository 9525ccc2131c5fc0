"""Sentences that the dashboard, the plain lines and the report share."""

DISCLAIMER = "A research screening aid: not a diagnosis, and not a medical device."
SIMULATED = "trained on SIMULATED data"

FIT_ADVICE = {
    "flat": "check its lead and plug",
    "railed": "it is off the skin, or the reference is",
    "mains": "reseat it and the ground; move power cables away",
    "muscle": "ask the person to relax jaw and forehead",
    "bridged": "dry the skin between it and its neighbour",
    "poor contact": "part the hair, add gel or saline, press it down",
    "blinks": "ask the person to keep the eyes closed and still",
}


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
