"""Converts a text file's time column to seconds, and estimates the sampling rate from it."""

import numpy as np

from rtscreen.values import Array

USUAL_RATES = (100, 125, 128, 160, 200, 220, 250, 256, 500, 512, 600, 1000, 1024, 1200, 2000, 2048)
_SECONDS = {"s": 1.0, "sec": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9}
_SPAN = 512  # samples over which rounding and bursts even out
_HALF_DAY = 12 * 3600


def usual_step(times: Array) -> float:
    """Return the median time from one row to the next, which rare gaps do not move."""
    times = times[: 2**16]
    if len(times) < 2:
        return 0.0
    span = max(1, min(_SPAN, len(times) // 8))
    return float(np.median((times[span:] - times[:-span])[:: span // 32 + 1])) / span


def as_seconds(times: Array, unit: str, *, of_day: bool) -> Array | None:
    """Return seconds, or None if the column has no unit and rises by 1, as sample numbers do."""
    if of_day:
        return np.unwrap(times, period=_HALF_DAY)
    if unit.lower() in _SECONDS:
        return times * _SECONDS[unit.lower()]
    size, step = abs(float(np.median(times[:5]))), usual_step(times)
    if 1e9 < size < 1e20:  # Unix time, in s, ms, µs or ns
        return times / 1000 ** max(0, round(np.log10(size / 1.5e9) / 3))
    if 2e4 < size < 1e5 and abs(step) < 1e-6:  # a spreadsheet's days since 1900
        return (times - times[0]) * 2 * _HALF_DAY
    return None if step == 1 else times * 1e-3 if step > 1 else times


def stamped_rate(seconds: Array) -> float | None:
    step = usual_step(seconds)
    if not 1e-9 < step < 1e9:
        return None
    usual = min(USUAL_RATES, key=lambda rate: abs(rate * step - 1))
    return float(usual) if abs(usual * step - 1) < 0.01 else float(f"{1 / step:.5g}")
