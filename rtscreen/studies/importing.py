"""Reads a sheet of values against a study: what it would change, and all that is wrong with it."""

import re
from collections.abc import Sequence
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.files.sheet import SUFFIXES, read_sheet
from rtscreen.files.tables import Row, column_key, number
from rtscreen.participants import check_code, identity
from rtscreen.studies import columns
from rtscreen.studies.covariates import is_unknown
from rtscreen.studies.folder import SETTINGS
from rtscreen.studies.slips import pattern_of, slip
from rtscreen.studies.study import PERSON, Study
from rtscreen.studies.visits import visit_key, visit_name

Place = tuple[str, str, str]  # a participant, a visit and a column

_ARM = re.compile(r"_arm_\d+[a-z]?$|\s*\(arm \d+.*\)$", re.IGNORECASE)
_WORDS = ("none", "unknown")  # which a column other than a score's may really mean
SLIPS_SOUGHT = 50  # among the codes of an unknown pattern


def read_rows(path: Path) -> list[Row]:
    """Return a sheet's rows, unless it has a column that identifies people."""
    if path.suffix.lower() not in SUFFIXES:
        raise UserError(f"{path} is not a sheet that rtscreen reads. Save it as CSV or xlsx.")
    if not path.is_file():
        raise UserError(f"there is no file {path}.")
    if not (rows := read_sheet(path, ["|".join(columns.PARTICIPANT)])):
        raise UserError(f"{path} has no rows under its header.")
    if named := list(filter(columns.is_identifying, rows[0].headings.values())):
        raise UserError(
            f"a study holds no names, birth dates or contact details, so nothing was imported. "
            f"Delete from {path} the column {', '.join(named)}; give an age for a birth date."
        )
    return rows


class Sheet:
    """Its `cells` use the study's spelling of each code, visit and column."""

    def __init__(
        self, study: Study, rows: Sequence[Row], visit: str | None, prefix: str, any_code: bool
    ) -> None:
        self.cells: dict[Place, tuple[str, int]] = {}  # each with its line
        self.problems: list[str] = []
        self.withdrawn: list[int] = []  # lines
        self.new_people: list[str] = []
        self._study, self._prefix, self._gone = study, prefix, study.withdrawn()
        self._known = study.participants()
        self._patterns = set(map(pattern_of, self._known))
        self._sought = 0 if any_code else SLIPS_SOUGHT
        self._people = {identity(code): code for code in self._known}
        self._visits = {visit_key(name): name for name in study.visit_names()}
        self._names = {identity(name): name for name in study.columns()}
        keys, headings = list(rows[0].cells), rows[0].headings
        self._who, self._when, self._instance = (
            self._column(rows, [name for name in names if name in keys])
            for names in (columns.PARTICIPANT, columns.VISIT, columns.INSTANCE)
        )
        if visit is not None and self._when:
            raise UserError(f"the sheet's column {self._when} gives the visits. Leave out --visit.")
        self._stated = "" if visit is None else self._visit(visit)
        redcap = "record id" in keys or any(key.startswith("redcap") for key in keys)
        visits = [] if self._when else list(self._visits.values())
        self._columns = {
            key: columns.at_visit(headings[key], visits) or (headings[key], "")
            for key in keys
            if key not in (self._who, self._when, self._instance, *columns.PARTICIPANT)
            and not columns.is_bookkeeping(key, redcap=redcap)
        }
        if not self._columns:
            raise UserError("the sheet has no column of values beside the participants' codes.")
        self._scores = {k for k, (name, _) in self._columns.items() if columns.is_score(name)}
        for row in rows:
            try:
                self._read(row)
            except UserError as error:
                self.problems.append(f"Line {row.line}: {error}")

    def _column(self, rows: Sequence[Row], keys: list[str]) -> str:
        """Of several columns that may say one thing, prefer one that holds known codes."""

        def known(key: str) -> bool:
            return any(identity(self._prefix + row.cells[key]) in self._people for row in rows)

        return max(keys, key=known) if len(keys) > 1 else "".join(keys)

    def _read(self, row: Row) -> None:
        given = {
            key: cell
            for key in self._columns
            if not is_unknown(cell := row.cells[key])
            or (column_key(cell) in _WORDS and key not in self._scores)
        }
        if not given and not row.cells[self._who]:
            return
        if (code := self._code(row.cells[self._who])) is None:
            self.withdrawn.append(row.line)
            return
        visit, suffix = self._occasion(row, given)
        for key, cell in given.items():
            name, own_visit = self._columns[key]
            try:
                value = columns.checked(name, cell)
            except UserError as error:
                self.problems.append(f"Line {row.line}: {error}")
                continue
            name = self._names.setdefault(identity(name + suffix), name + suffix)
            first, line = self.cells.setdefault((code, own_visit or visit, name), (value, row.line))
            if first != value:
                self.problems.append(
                    f"Line {row.line}: its {name} differs from that of line {line}, for the same "
                    "participant and visit. Keep one, or tell them apart in a column `visit`."
                )

    def _code(self, cell: str) -> str | None:
        """Return the row's participant, or None for one who has withdrawn."""
        typed = self._prefix + re.sub(r"^(\d+)[.,]0+$", r"\1", cell)
        if (key := identity(typed)) in self._people:
            return self._people[key]
        if self._study.settings.token(typed) in self._gone:
            return None
        code = "-".join(typed.split())
        try:
            check_code(code)
        except UserError:
            raise UserError("it needs a participant's code, such as P017; never a name.") from None
        if self._sought and pattern_of(code) not in self._patterns:
            self._sought -= 1
            if found := slip(code, self._known):
                raise UserError(
                    f"{code} is not in the study, and differs from {found[0]} by {found[1]}. Mend "
                    "it, or give --prefix for letters that are left out, or --new-participant."
                )
        self._people[key] = code
        self.new_people.append(code)
        return code

    def _occasion(self, row: Row, given: dict[str, str]) -> tuple[str, str]:
        """Return the row's visit, and what follows the names of a repeated form's columns."""
        typed = _ARM.sub("", row.cells.get(self._when, ""))
        instance = int(number(row.cells.get(self._instance, "")) or 0)
        numbered = all(key.isdecimal() for key in self._visits)
        if instance and not self._when and not self._stated and numbered:
            return self._visit(str(instance)), ""
        suffix = f"_instance_{instance}" if instance > 1 else ""
        if not self._when:
            return self._stated, suffix
        lasting = all(columns.is_lasting(self._columns[key][0]) for key in given)
        if not given or (lasting and not typed):
            return PERSON, suffix
        if not typed:
            raise UserError(f"its {row.headings[self._when]} is empty. Name the visit.")
        if lasting and self._study.settings.visits and visit_key(typed) not in self._visits:
            return PERSON, suffix  # such as an enrolment
        return self._visit(typed), suffix

    def _visit(self, typed: str) -> str:
        if (key := visit_key(typed)) not in self._visits:
            name = visit_name(re.sub(r"[^\w-]+", " ", re.sub(r"^(\d+)[.,]0+$", r"\1", typed)))
            if self._study.settings.visits:
                raise UserError(
                    f"the study has no visit {name}; it has {', '.join(self._visits.values())}. "
                    f"Use one of those, or add it to `visits` in the study's {SETTINGS}."
                )
            self._visits[key] = name
        return self._visits[key]
