"""The columns `site`, `age` and `sex`, as people type them."""

import re
from unicodedata import normalize

from rtscreen.files.tables import column_key, number

COLUMNS = {
    "site": ("site", "siteid", "sitename", "centre", "center"),
    "age": ("age", "ageyears", "ageinyears", "ageyrs", "agey"),
    "sex": ("sex", "sexmf", "sexfm", "gender"),
}
UNKNOWN = ("", "n/a", "#n/a", "na", "nan", "null", "none", "unknown", "?", ".")
SEXES = {"m": "male", "man": "male", "f": "female", "w": "female", "woman": "female"}
OLDEST = 120
# 34, 34.5, "34 years", BIDS's "89+", or a range such as 20-25.
AGE = re.compile(r"[<>]?([\d.,]+)(?: ?[–-] ?([\d.,]+))? ?(?:\+|y|yo|yrs?|years?(?: old)?)?")


def fact_of(column: str) -> str | None:
    """Return which of `site`, `age` and `sex` a column holds, if any."""
    letters = re.sub(r"[\W_]", "", column).casefold()
    return next((fact for fact, names in COLUMNS.items() if letters in names), None)


def is_unknown(cell: str) -> bool:
    return column_key(normalize("NFKC", cell)) in UNKNOWN


def sex(cell: str) -> str:
    return SEXES.get(category(cell), category(cell))


def category(cell: str) -> str:
    """Return the form that all spellings of a category share."""
    return column_key(cell).rstrip(".") if (code := number(cell)) is None else repr(code)


def years(cell: str) -> float | None:
    match = AGE.fullmatch(cell.casefold())
    ends = [number(end) for end in (match.groups() if match else [cell]) if end]
    ages = [end for end in ends if end is not None and 0 <= end <= OLDEST]
    return sum(ages) / len(ages) if ages and ages == ends else None
