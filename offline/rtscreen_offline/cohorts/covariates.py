"""The optional columns `site`, `age` and `sex`, as people type them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from unicodedata import normalize

from rtscreen.files.tables import Row, column_key, number
from rtscreen_offline.cohorts.cohort import Entry, some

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


class Covariates:
    """Reads the rows of one table."""

    def __init__(self, rows: Sequence[Row]) -> None:
        headed = {re.sub(r"[\W_]", "", name): name for name in (rows[0].cells if rows else ())}
        self._columns = {
            fact: next((headed[name] for name in names if name in headed), None)
            for fact, names in COLUMNS.items()
        }
        self._sites: dict[str, str] = {}  # as each was first spelt
        self._unread: dict[str, None] = {}  # lines

    def add_to(self, entry: Entry, row: Row) -> Entry:
        site, age, sex = (self._cell(row, fact) for fact in COLUMNS)
        years = _years(age)
        if age and years is None:
            self._unread[str(row.line)] = None
        site = self._sites.setdefault(_key(site), site)
        return replace(entry, site=site, age=years, sex=SEXES.get(_key(sex), _key(sex)))

    def cautions(self) -> Iterator[str]:
        if self._unread:
            lines = some(list(self._unread))
            yield f"The audit leaves out the age on line {lines}: it is no number of years."

    def _cell(self, row: Row, fact: str) -> str:
        column = self._columns[fact]
        cell = normalize("NFKC", row.cells.get(column, "") if column else "").strip()
        return "" if column_key(cell) in UNKNOWN else cell


def _key(cell: str) -> str:
    return column_key(cell).rstrip(".") if (code := number(cell)) is None else repr(code)


def _years(cell: str) -> float | None:
    match = AGE.fullmatch(cell.casefold())
    ends = [number(end) for end in (match.groups() if match else [cell]) if end]
    years = [end for end in ends if end is not None and 0 <= end <= OLDEST]
    return sum(years) / len(years) if years and years == ends else None
