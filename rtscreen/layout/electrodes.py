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

# Each reference's spellings, in capitals and without punctuation or the words of _FILLER.
_JOINED = "(LINKED|AVERAGED?|AVG|MEAN|BOTH)"
_REFERENCES = {
    "linked ears": f"LE|{_JOINED}?(A1A2|A2A1)2?|A12|{_JOINED}EAR(LOBE)?S?|EAR(LOBE)?S",
    "linked mastoids": f"LM|{_JOINED}?(M1M2|M2M1)2?|{_JOINED}MASTOIDS?|MASTOIDS",
    "average": "(COMMON)?(AVERAGED?|AVG|AVE|AV)(REF|CAR)?|C?AR",
    "Cz": "(CZ)?VERTEX(CZ)?",
    "M1": "LEFTMASTOID",
    "M2": "RIGHTMASTOID",
    "A1": "LEFTEAR(LOBE)?",
    "A2": "RIGHTEAR(LOBE)?",
}
_NO_REFERENCE = re.compile("|NA|NONE|UNKNOWN|(UN|NOT)SPECIFIED|COMMON|REF|REFERENCE|G2|0")
_FILLER = re.compile(
    r"\b(single|electrodes?|channels|placed|on|at|to|of|all|the|(re-?)?referenced?)\b", re.I
)
_REFERENCE_INPUT = re.compile(r"G[12]|V?REF\d*|GND|CMS|COM|ORG")  # says nothing of where it was
_PREFIX = re.compile(r"^(EEG|RAW)[\s._:-]*", re.IGNORECASE)


class Site(NamedTuple):
    name: str
    reference: str | None = None


def reference_name(text: str) -> str:
    """Normalise a reference's name, so that `LE` and `linked-ears` compare equal."""
    key = re.sub(r"[\W_]", "", _FILLER.sub("", text)).upper()
    spelt = (name for name, spellings in _REFERENCES.items() if re.fullmatch(spellings, key))
    if name := next(spelt, None) or _NAMES.get(key):
        return name
    sites = [_NAMES.get(part.strip().upper(), "") for part in text.split(" and ")]
    return " and ".join(sorted(set(sites))) if all(sites) else text.strip().lower()


def stated_reference(text: str | None) -> str | None:
    """Return the reference that a source names, or None for a placeholder such as `common`."""
    placeholder = _NO_REFERENCE.fullmatch(re.sub(r"[\W_]", "", text or "").upper())
    return None if placeholder or not text else reference_name(text)


def _halves(label: str) -> tuple[str | None, str]:
    """Return the site that a label begins with, and what follows its hyphen."""
    first, _, second = re.sub("[:_/]", "-", _PREFIX.sub("", label.strip()).upper()).partition("-")
    return _NAMES.get(first.strip(" .")), second.strip(" .")


def read_label(label: str) -> Site | None:
    """Return the site that a label names, or None. A bipolar pair keeps both of its names."""
    name, second = _halves(label)
    if name is None:
        return None
    if second in ("", "EEG") or _REFERENCE_INPUT.fullmatch(second):
        return Site(name)
    other = _NAMES.get(second)
    if other is not None and (other not in EARS or name in EARS):
        return Site(f"{name}-{other}")
    reference = reference_name(second)
    return Site(name, reference) if other or reference in _REFERENCES else None


def numbered_cap(labels: Sequence[str]) -> set[str]:
    """Return the labels of a cap numbered in banks (A1-A32, B1...). Short banks are not EEG."""
    banked = [label for label in labels if re.fullmatch(r"\s*[A-Za-z]\d+\s*", label)]
    sizes = Counter(label.strip()[0].upper() for label in banked)
    beyond_the_ears = {label.strip().upper() for label in banked} - set(EARS)
    if sum(label[0] == "A" for label in beyond_the_ears) < 3:
        return set()
    if sum(bool(read_label(label)) for label in set(labels) - set(banked)) > sizes["A"]:
        return set()  # a 10-20 cap, beside inputs called A3, A4 and so on
    return {label for label in banked if sizes[label.strip()[0].upper()] > sizes["A"] / 2}


def read_labels(labels: Sequence[str]) -> list[Site | None]:
    """Return each label's site. On a cap that is numbered in banks, `C3` is not a site.

    A site in which most labels end, as in `Fp1-Cz` and `Fp2-Cz`, is their reference.
    """
    if numbered_cap(labels):
        return [None] * len(labels)
    halves = [_halves(label) for label in labels]
    ends = Counter(second for name, second in set(halves) if name)
    common = next((end for end, count in ends.items() if count > max(1, ends.total() / 2)), "")
    return [
        Site(name, _NAMES[common]) if name and end == common and end in _NAMES else read_label(text)
        for text, (name, end) in zip(labels, halves, strict=True)
    ]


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
