"""Reads channel labels, as makers write them, as 10-20 names."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rtscreen.errors import UserError

_ROWS = ("Fp", "AF", "F", "FC", "FT", "C", "T", "CP", "TP", "P", "PO", "O", "I", "N")
# The rows that the 10-05 system adds.
_FINE = ("AFp", "AFF", "FFC", "FFT", "FCC", "FTT", "CCP", "TTP", "CPP", "TPP", "PPO", "POO", "OI")
_PLACES = ("z", *(f"{number}{half}" for number in range(1, 11) for half in ("", "h")))
_NAMES = {f"{row}{at}".upper(): f"{row}{at}" for row in _ROWS + _FINE for at in _PLACES}
_NAMES |= {"T3": "T7", "T4": "T8", "T5": "P7", "T6": "P8"}
EARS = ("A1", "A2", "M1", "M2")
_NAMES |= {ear: ear for ear in EARS}

_REFERENCES = {
    "linked ears": ("LE", "LINKEDEARS", "LINKEDEAR", "A1A2", "A2A1", "A12", "EARS"),
    "linked mastoids": ("LM", "LINKEDMASTOIDS", "M1M2", "M2M1", "MASTOIDS"),
    "average": ("AVERAGE", "AVG", "AV", "AVE", "AR", "CAR", "COMMONAVERAGE", "AVEREF"),
}
_REFERENCE_NAMES = {alias: name for name, aliases in _REFERENCES.items() for alias in aliases}
_NO_REFERENCE = ("", "NA", "NONE", "UNKNOWN", "COMMON", "REF", "REFERENCE", "G2", "0")
_PREFIX = re.compile(r"^(EEG|RAW)[\s._:-]*", re.IGNORECASE)


class Site(NamedTuple):
    name: str
    reference: str | None = None


def reference_name(text: str) -> str:
    """Normalise a reference's name, so that `LE` and `linked-ears` compare equal."""
    key = re.sub(r"[\W_]", "", text).upper()
    return _REFERENCE_NAMES.get(key) or _NAMES.get(key) or text.strip().lower()


def stated_reference(text: str | None) -> str | None:
    """Return the reference that a source names, or None for a placeholder such as `common`."""
    placeholder = re.sub(r"[\W_]", "", text or "").upper() in _NO_REFERENCE
    return None if placeholder or not text else reference_name(text)


def read_label(label: str) -> Site | None:
    """Return the site that a label names, or None. A bipolar pair keeps both of its names."""
    first, _, second = re.sub("[:_/]", "-", _PREFIX.sub("", label.strip()).upper()).partition("-")
    name = _NAMES.get(first.strip(" ."))
    second = second.strip(" .")
    if name is None:
        return None
    if second in ("", "REF", "EEG"):
        return Site(name)
    other = _NAMES.get(second)
    if other is not None and (other not in EARS or name in EARS):
        return Site(f"{name}-{other}")
    reference = reference_name(second)
    return Site(name, reference) if other or reference in _REFERENCES else None


def numbered_cap(labels: Sequence[str]) -> set[str]:
    """Return the labels of a cap numbered in banks (A1-A32, B1...). Short banks are not EEG."""
    if not {"A3", "A4", "A5"} <= {label.strip().upper() for label in labels}:
        return set()
    banked = [label for label in labels if re.fullmatch(r"\s*[A-Za-z]\d+\s*", label)]
    sizes = Counter(label.strip()[0].upper() for label in banked)
    return {label for label in banked if sizes[label.strip()[0].upper()] > sizes["A"] / 2}


def read_labels(labels: Sequence[str]) -> list[Site | None]:
    """Return each label's site. On a cap that is numbered in banks, `C3` is not a site."""
    if numbered_cap(labels):
        return [None] * len(labels)
    return [read_label(label) for label in labels]


def pick(names: Sequence[str], wanted: Sequence[Sequence[str]]) -> list[int]:
    """Return each wanted electrode's position in `names`, or that of its first substitute."""
    chosen = [next((name for name in choices if name in names), None) for choices in wanted]
    missing = [" or ".join(c) for c, name in zip(wanted, chosen, strict=True) if name is None]
    if missing:
        raise UserError(
            f"the source has no electrode {', '.join(missing)}; it has {', '.join(names)}. "
            "If its labels are missing or wrong, name them with --channels."
        )
    doubled = [name for name in chosen if name and names.count(name) > 1]
    if doubled:
        raise UserError(
            f"the source has two channels called {', '.join(doubled)}. "
            "Say which is which with --channels."
        )
    return [names.index(name) for name in chosen if name]
