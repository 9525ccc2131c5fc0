"""What each column of a study's table means."""

from functools import cache
from typing import NamedTuple

from rtscreen.measures.names import BANDS, TITLES
from rtscreen.reporting.measure_table import MEANINGS


class Meaning(NamedTuple):
    source: str  # study, quality, measure, score, rating or imported
    unit: str
    description: str


_FIXED = {
    "file": Meaning("study", "", "The recording, within the study's folder; empty without one"),
    "participant": Meaning("study", "", "The participant's code"),
    "visit": Meaning("study", "", "The visit's name"),
    "phase": Meaning("study", "", "The phase of the recording; empty where it has none"),
    "date": Meaning("study", "", "The day of a session; empty for a file that was added"),
    "equipment": Meaning("study", "", "Device, rate and reference. Compare only rows that agree"),
    "reference": Meaning("study", "", "The reference of the measures"),
    "seconds": Meaning("quality", "s", "The length of the phase"),
    "clean_seconds": Meaning("quality", "s", "Clean signal: the median over the electrodes"),
    "needs_repeating": Meaning("quality", "", "Why the recording is too poor; else empty"),
    "notices": Meaning("quality", "", "What was noticed while the recording was read"),
    "error": Meaning("quality", "", "Why the recording has no results"),
}
_UNITS = {"alpha_peak_hz": "Hz", "relative_alpha": "share, 0 to 1"}
_OF_MEASURE = {
    "low": "the lower end of its 95% interval within the recording",
    "high": "the upper end of its 95% interval within the recording",
    "electrodes": "the electrodes that it comes from",
    "reason": "why it is empty",
}
_OF_TARGET = {
    "verdict": "positive, negative, inconclusive, insufficient_signal or unvalidated",
    "score": "the model's score, from 0 to 1; empty where it has no grounds",
    "note": "why the verdict is as it is",
}


@cache
def describe(column: str) -> Meaning:
    """Return the meaning of a column that rtscreen names."""
    if column in _FIXED:
        return _FIXED[column]
    if column in TITLES:
        return Meaning("measure", _UNITS.get(column, ""), f"{TITLES[column]}. {MEANINGS[column]}")
    stem, _, ending = column.rpartition("_")
    electrode, _, band = stem.rpartition("_")
    if stem in TITLES and ending in _OF_MEASURE:
        unit = _UNITS.get(stem, "") * (ending in ("low", "high"))
        return Meaning("measure", unit, f"{TITLES[stem]}: {_OF_MEASURE[ending]}")
    if (band, ending) == ("clean", "seconds"):
        return Meaning("quality", "s", f"Clean signal at {electrode}")
    if band in BANDS and ending in ("uv2", "relative"):
        power = "Power at {} from {:g} to {:g} Hz".format(electrode, *BANDS[band])
        if ending == "uv2":
            return Meaning("measure", "µV²", power)
        return Meaning("measure", "share, 0 to 1", f"{power}, over that of all measured bands")
    if stem and ending in _OF_TARGET:
        return Meaning("score", "", f"For {stem}: {_OF_TARGET[ending]}")
    if ending == "rating":
        return Meaning("rating", "", f"The person's rating of {stem}; of several blocks, the mean")
    return Meaning("measure", "", column)
