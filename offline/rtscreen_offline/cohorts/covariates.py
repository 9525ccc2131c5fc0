"""The optional columns `site`, `age` and `sex`, as people type them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from unicodedata import normalize

from rtscreen.files.tables import Row
from rtscreen.studies import covariates
from rtscreen.studies.covariates import COLUMNS
from rtscreen_offline.cohorts.cohort import Entry, some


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
        years = covariates.years(age)
        if age and years is None:
            self._unread[str(row.line)] = None
        site = self._sites.setdefault(covariates.category(site), site)
        return replace(entry, site=site, age=years, sex=covariates.sex(sex))

    def cautions(self) -> Iterator[str]:
        if self._unread:
            lines = some(list(self._unread))
            yield f"The audit leaves out the age on line {lines}: it is no number of years."

    def _cell(self, row: Row, fact: str) -> str:
        column = self._columns[fact]
        cell = normalize("NFKC", row.cells.get(column, "") if column else "").strip()
        return "" if covariates.is_unknown(cell) else cell
