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


_FORMATS = {"alpha_peak_hz": ".1f", "alpha_asymmetry": "+z.2f", "relative_alpha": ".0%"}


def measure_text(name: str, value: float, *, unit: bool = True) -> str:
    return format(value, _FORMATS.get(name, "z.2f")) + " Hz" * (unit and name.endswith("_hz"))


def interval_text(name: str, interval: tuple[float, float]) -> str:
    return " to ".join(measure_text(name, bound, unit=False) for bound in interval)


def clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))
