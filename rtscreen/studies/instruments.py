"""The questionnaires that rtscreen knows, and the scores that each can give."""

import re
from typing import NamedTuple
from unicodedata import normalize


class Instrument(NamedTuple):
    name: str
    spelling: str  # a pattern for its name in lower case, where a space is any separator or none
    low: float
    high: float
    target: str = ""
    cutoff: float | None = None  # the usual one for screening: positive from here up


# A bare `PHQ` or `PSS` has the range of the longest form, and no cut-off. The first match counts.
INSTRUMENTS = (
    Instrument("PHQ-9", "phq 9|patient health questionnaire 9", 0, 27, "depression", 10),
    Instrument("PHQ-8", "phq 8", 0, 24),
    Instrument("PHQ-4", "phq 4", 0, 12),
    Instrument("PHQ-2", "phq 2", 0, 6),
    Instrument("PHQ-15", "phq 15", 0, 30),
    Instrument("PHQ", "phq|patient health questionnaire", 0, 27),
    Instrument("BDI-II", "(bdi|beck depression inventory) (ii|2)", 0, 63, "depression", 14),
    Instrument("BDI", "bdi|beck depression", 0, 63),
    Instrument("HAM-D-17", "(ham d|hdrs|hrsd) 17", 0, 52),
    Instrument("HAM-D", "ham d|hdrs|hrsd|hamilton depression", 0, 76),
    Instrument("MADRS", "madrs", 0, 60),
    Instrument("CES-D", "ces d", 0, 60),
    Instrument("GAD-7", "gad 7|generali[sz]ed anxiety disorder 7", 0, 21, "anxiety", 10),
    Instrument("GAD-2", "gad 2", 0, 6),
    Instrument("GAD", "gad", 0, 21),
    Instrument("HAM-A", "ham a|hars|hamilton anxiety", 0, 56, "anxiety", 18),
    Instrument("BAI", "bai|beck anxiety", 0, 63),
    Instrument("PSS-10", "pss 10|perceived stress scale 10", 0, 40, "stress", 14),
    Instrument("PSS-4", "pss 4", 0, 16),
    Instrument("PSS", "pss|perceived stress", 0, 56),
    Instrument("MFI-20", "mfi 20", 4, 100),  # a subscale runs from 4 to 20
    Instrument("MFI", "mfi", 4, 100),
    Instrument("KSS", "kss|karolinska sleepiness", 1, 10),
)
RATING = Instrument("a rating", "valence|arousal|dominance|liking", 0, 10)
MISSING_CODES = (-9999, -999, -99, 999, 9999)  # what statistics programs hold for "no answer"

_TOTAL = "(total|tot|sum|score|raw|baseline)"
_DERIVED = re.compile(r"\b(change|delta|diff|difference|reduction|percent|percentile|z|t score)\b")


def instrument_of(column: str, cutoff: float | None = None) -> Instrument | None:
    """Return the questionnaire that a column such as `PHQ9_total` or `baseline phq` holds."""
    words = _words(column)
    if _DERIVED.search(words):
        return None
    # Ratings come on many scales. A cut-off of 2 to 9 belongs to one that ends by 10.
    ratings = (RATING,) if cutoff is not None and 2 <= cutoff <= 9 else ()
    for each in (*INSTRUMENTS, *ratings):
        edge = r"(?!\d)" if each.name[-1].isdigit() else "(?![a-z])"
        if re.search(rf"(?<![a-z]){_TOTAL}?{_pattern(each)}(?:{edge}|{_TOTAL})", words):
            return each
    return None


def is_total(column: str, instrument: Instrument) -> bool:
    """Return whether a column holds the total score, and not an item or a later visit's score."""
    return bool(re.fullmatch(f"({_TOTAL} ?)*{_pattern(instrument)}( ?{_TOTAL})*", _words(column)))


def _pattern(instrument: Instrument) -> str:
    return f"({instrument.spelling.replace(' ', ' ?')})"


def _words(column: str) -> str:
    return re.sub(r"[\W_]+", " ", normalize("NFKC", column).casefold()).strip()
