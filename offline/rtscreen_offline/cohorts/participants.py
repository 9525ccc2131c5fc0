"""Checks a table's participants: one spelling to a person, and nobody else's session."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import msgspec

from rtscreen.errors import UserError
from rtscreen.events import LOG
from rtscreen.files import SESSION_RECORDING
from rtscreen.participants import confusable, identity, run_together, same_person
from rtscreen_offline.cohorts.cohort import Entry, some

MAX_LINE_BYTES = 2**20


class Listed(NamedTuple):
    line: int
    entry: Entry


class _Started(msgspec.Struct):
    participant: str | None = None


def check_owner(file: Path, code: str) -> None:
    """Refuse a session that was recorded with another `--participant` than `code`."""
    path = file.with_name(file.name.partition("#")[0] or file.name) if file.name else file
    path = (file if file.exists() else path).resolve()
    folder = path.parent if path.name.lower() == SESSION_RECORDING else path
    if not (folder / LOG).is_file():
        return
    with (folder / LOG).open("rb") as log:
        first = log.readline(MAX_LINE_BYTES)
    try:
        owner = msgspec.json.decode(first, type=_Started).participant
    except ValueError:  # a damaged log names nobody, and the signal beside it may be whole
        return
    if owner is not None and not same_person(owner, code):
        raise UserError(
            f"its session, {folder.name}, was recorded for {owner}, not {code}. Mend the row's "
            "file or its participant."
        )


def spelt_alike(rows: Sequence[Listed]) -> tuple[Entry, ...]:
    """Give each person their first spelling: `P01` and `p1` in two folds would be a leak."""
    first: dict[str, str] = {}
    return tuple(
        replace(e, participant=first.setdefault(identity(e.participant), e.participant))
        for _, e in rows
    )


def respelt(rows: Sequence[Listed]) -> Iterator[str]:
    """Yield a caution about respelt codes. It may reach a model's card, so it names nobody."""
    pairs = zip(rows, spelt_alike(rows), strict=True)
    lines = {
        str(line): None
        for (line, typed), kept in pairs
        if typed.participant.casefold() != kept.participant.casefold()
    }
    if lines:
        yield (
            f"Line {some(list(lines))}: the participant's code is an earlier row's, spelt another "
            "way, so they count as one person."
        )


def unclear(rows: Sequence[Listed]) -> Iterator[str]:
    """Yield a problem for each pair of spellings that may be one person or two."""
    spelt = defaultdict(list)
    for row in rows:
        spelt[row.entry.participant.casefold()].append(row)
    alike, joined = defaultdict(list), defaultdict(list)
    for code in spelt:
        alike[identity(code)].append(code)
        joined[run_together(code)].append(code)
    labels = {
        code: {row.entry.labels for row in code_rows} - {()} for code, code_rows in spelt.items()
    }

    def named(*codes: str) -> str:
        return " and ".join(
            f"{spelt[code][0].entry.participant} "
            f"(line {some(list(dict.fromkeys(str(row.line) for row in spelt[code])))})"
            for code in codes
        )

    remedy = "Spell one person's code one way, or give two people other letters or numbers."
    for first, *others in alike.values():
        for other in others:
            if labels[first] and labels[other] and labels[first].isdisjoint(labels[other]):
                yield f"{named(first, other)} read as one code, but their labels differ. {remedy}"
    for codes in joined.values():
        if pair := next((pair for pair in combinations(codes, 2) if confusable(*pair)), None):
            yield f"{named(*pair)} may be one person or two. {remedy}"
