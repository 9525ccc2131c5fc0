"""What the columns of an imported sheet mean, and what each may hold."""

import re
from collections.abc import Sequence
from functools import lru_cache
from unicodedata import normalize

from rtscreen.errors import UserError
from rtscreen.files.tables import column_key, number
from rtscreen.studies import covariates
from rtscreen.studies.instruments import instrument_of, is_total
from rtscreen.studies.labels import NEGATIVE, POSITIVE
from rtscreen.studies.visits import visit_key

# In order of preference, as `column_key` spells them.
PARTICIPANT = (
    *("participant", "record id", "id", "participant id", "participant code", "subject"),
    *("subject id", "study id", "patient id", "code", "participantid", "subjectid", "recordid"),
)
VISIT = (
    *("visit", "redcap event name", "event name", "visit name", "visit id", "timepoint"),
    *("time point", "session", "session id", "event"),
)
INSTANCE = ("redcap repeat instance", "repeat instance")

_BOOKKEEPING = re.compile(r"redcap .*|repeat instrument|survey (identifier|timestamp)")
_THINGS = "event|visit|site|cent(er|re)|study|arm|group|drug|med(ication)?|form|instrument|device"
_IDENTIFYING = re.compile(
    rf"\b(?:(?:{_THINGS}|diagnosis|condition) name\b(?P<thing>)"
    r"|(first|last|full|sur|fore|given|family|middle|nick|patient|vor|nach|f|l)?names?\b"
    r"|(nom|prenom|nombre|apellidos?|nome|initials|e ?mail|(tele)?phone|address|mrn|ssn)\b"
    r"|d ?o ?b\b|birth ?(da(te|y)|dt)|b(rth)?(date|day|dtc?)\b|date ?(of)? ?birth|born$|^birth$"
    r"|geburts(datum|tag)|naissance|nacimiento|nascimento)"
)


def is_identifying(column: str) -> bool:
    """Whether a column's name says that it holds names, birth dates or ways to reach a person."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column)
    plain = normalize("NFKD", spaced).encode("ascii", "ignore").decode().casefold()
    words = re.sub(r"[^a-z]+", " ", plain).strip()
    return any(match["thing"] is None for match in _IDENTIFYING.finditer(words))


def is_bookkeeping(key: str, *, redcap: bool) -> bool:
    return bool(_BOOKKEEPING.fullmatch(key)) or (redcap and key.endswith(" complete"))


def is_lasting(column: str) -> bool:
    """Whether a value that is stated at one visit also describes the person at the others."""
    return bool(covariates.fact_of(column)) or column_key(column) in ("diagnosis", "group")


def at_visit(column: str, visits: Sequence[str]) -> tuple[str, str] | None:
    """Split a name such as `phq9_week4` into `phq9` and that visit. `phq9_4` is an item."""
    known = {visit_key(visit): visit for visit in visits}
    for gap in re.finditer(r"[\s_.(-]+", column):
        left, right = column[: gap.start()], column[gap.end() :].rstrip(")")
        for name, visit in ((left, right), (right, left)):
            if name and not visit.isdecimal() and visit_key(visit) in known:
                return name, known[visit_key(visit)]
    return None


def checked(column: str, cell: str) -> str:
    """Return a cell as it is stored, or refuse a value that its column cannot hold."""
    fact, low, high, scale, total = _meaning(column)
    value = number(cell)
    if re.fullmatch(r"#[A-Z/0]+[!?]", cell):
        raise UserError(f"its {column} is a spreadsheet's error, {cell}. Mend the formula.")
    if fact == "sex":
        return covariates.sex(cell) if value is None else f"{value:g}"
    if fact == "age" and covariates.years(cell) is None:
        raise UserError(f"its {column} is no age from 0 to {covariates.OLDEST} years.")
    if value is None:
        if total and column_key(cell) not in POSITIVE | NEGATIVE:
            raise UserError(f"its {column}, {cell[:40]!r}, is no score. Give a number, or nothing.")
        return cell
    if scale and not low <= value <= high:
        raise UserError(
            f"its {column}, {cell}, is outside the range of {scale}, {low:g} to {high:g}. "
            "Give the true score, or nothing."
        )
    plain = scale or fact == "age" or re.fullmatch(r"-?\d+(,\d\d?|[.,]0+(?<!\D000))", cell)
    return f"{value:.15g}" if plain or not cell.isascii() else cell


@lru_cache(4096)
def _meaning(column: str) -> tuple[str | None, float, float, str, bool]:
    known = instrument_of(column)
    if known is None or re.search(r"(?i)date|time|minutes|seconds|duration", column):
        return covariates.fact_of(column), 0, 0, "", False
    total = is_total(column, known)
    return None, known.low if total else 0, known.high, known.name, total


def is_score(column: str) -> bool:
    """Whether a column holds a questionnaire's total, or an age."""
    fact, *_, total = _meaning(column)
    return total or fact == "age"
