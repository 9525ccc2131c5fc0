"""Reads and changes a study."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from rtscreen.participants import identity
from rtscreen.studies.columns import is_lasting
from rtscreen.studies.folder import SITE, next_change, read_settings, store, take_record
from rtscreen.studies.records import Change, Quality, Recorded, Used, UseKind
from rtscreen.studies.register import Register
from rtscreen.studies.takes import Outcome, Take, counted
from rtscreen.studies.visits import in_order, visit_key

Values = dict[str, dict[str, dict[str, str]]]  # by participant, visit and column
PERSON = ""  # in place of a visit, for the values that hold at all of a person's visits

_decode_take = msgspec.json.Decoder(Recorded).decode


class Use(msgspec.Struct, frozen=True):
    """A bundle, a result or an export, and whom it rests on."""

    kind: UseKind
    path: str
    digest: str
    time: str
    participants: tuple[str, ...]  # those who are still in the study
    withdrawn: int  # how many others


class LogEntry(NamedTuple):
    time: str
    account: str
    action: str
    participant: str
    visit: str
    detail: str


class Study:
    """Each call reads the register anew, since other beds may have changed it."""

    def __init__(self, folder: str | Path) -> None:
        self.settings = read_settings(Path(folder))
        self.folder = Path(folder).resolve()
        self.register = Register(self.folder, self.settings)

    @property
    def site(self) -> Path | None:
        return self.folder / SITE if (self.folder / SITE).is_file() else None

    def participants(self) -> list[str]:
        """Return the code of everyone with a recording or a value, `P2` before `P10`."""
        rows = self.register.select("SELECT key, name FROM people")
        rows.sort(key=lambda row: [part.zfill(32 * part.isdecimal()) for part in row[0].split()])
        return [row[1] for row in rows]

    def participant(self, code: str) -> str | None:
        """Return the study's spelling of a code, or None if it is unknown."""
        rows = self.register.select("SELECT name FROM people WHERE key = ?", identity(code))
        return rows[0][0] if rows else None

    def visit_names(self) -> list[str]:
        seen = self._names("visits")
        spelt = {visit_key(name): name for name in seen}
        return in_order([spelt.get(visit_key(v), v) for v in self.settings.planned], seen)

    def columns(self) -> list[str]:
        """Return the imported columns, as they were first spelt."""
        return self._names("columns")

    def takes(self, participant: str | None = None) -> list[Take]:
        """Return every take, the repeated ones too, by participant, visit and number."""
        query = "SELECT record FROM takes WHERE ?1 IS NULL OR participant = ?1"
        with self.register.locked():
            code = participant and (self.participant(participant) or "")
            rows = self.register.select(query, code)
            people = {name: place for place, name in enumerate(self.participants())}
            visits = {name: place for place, name in enumerate(self.visit_names())}
        records = [_decode_take(row[0]) for row in rows]
        records.sort(key=lambda r: (people[r.participant], visits[r.visit], r.number))
        return [Take(self.folder, record, self.settings.clean_seconds) for record in records]

    def visits(self, participant: str | None = None) -> list[Take]:
        """Return the take that counts for each visit, as last measured."""
        return counted(self.takes(participant))

    def outcome(self, take: Take) -> Outcome:
        """Return how a take was last measured."""
        now = next((t for t in self.takes(take.participant) if t.folder == take.folder), take)
        place = now.participant, now.visit, now.record.number, str(now.recording)
        why = now.shortfall if now.record.quality else "it has no signal"
        return Outcome(*place, now.clean_seconds, bool(why), why)

    def values(self) -> Values:
        """Return the imported values: those of the person under `PERSON`.

        The first site, age, sex, diagnosis and group that a visit states count as the person's.
        """
        values, visits = self.given_values(), self.visit_names()
        lasting = [name for name in self.columns() if is_lasting(name)]
        for own in values.values():
            for cells in [own[visit] for visit in visits if visit in own]:
                for name in filter(cells.__contains__, lasting):
                    own.setdefault(PERSON, {}).setdefault(name, cells[name])
        return values

    def given_values(self) -> Values:
        values: Values = defaultdict(dict)
        for code, visit, name, value in self.register.select("SELECT * FROM cells"):
            values[code].setdefault(visit, {})[name] = value
        return dict(values)

    def is_withdrawn(self, code: str) -> bool:
        return self.settings.token(code) in self.withdrawn()

    def withdrawn(self) -> set[str]:
        """Return the tokens of those who withdrew. Their codes are not kept."""
        return {row[0] for row in self.register.select("SELECT token FROM withdrawn")}

    def uses(self) -> list[Use]:
        codes = {self.settings.token(code): code for code in self.participants()}
        uses = []
        for (record,) in self.register.select("SELECT record FROM uses"):
            used = msgspec.json.decode(record, type=Used)
            present = tuple(codes[token] for token in used.people if token in codes)
            gone = len(used.people) - len(present)
            uses.append(Use(used.kind, used.path, used.digest, used.time, present, gone))
        return uses

    def log(self) -> list[LogEntry]:
        return [LogEntry(*row) for row in self.register.select("SELECT * FROM log ORDER BY rowid")]

    def record_use(
        self, kind: UseKind, path: str | Path, participants: Iterable[str], digest: str = ""
    ) -> None:
        """Remember that the file or folder `path` rests on these people."""
        people = tuple(sorted(set(map(self.settings.token, participants))))
        self.change(Used(kind, str(Path(path).resolve()), people, digest))

    def change(self, change: Change) -> None:
        with self.register.changing() as records:
            store(next_change(self.folder), change)
            records.append(change)

    def keep_qualities(self, measured: Iterable[tuple[Take, Quality]]) -> None:
        with self.register.changing() as records:
            for take, quality in measured:
                if (path := take_record(self.folder, take.record)).exists():  # unless withdrawn
                    records.append(record := replace(take.record, quality=quality))
                    store(path, record)

    def _names(self, table: str) -> list[str]:
        return [row[0] for row in self.register.select(f"SELECT name FROM {table} ORDER BY rowid")]


def values_at(values: Values, participant: str, visit: str) -> dict[str, str]:
    """Return what holds at a visit: its own values, and otherwise the person's."""
    own = values.get(participant, {})
    return own.get(PERSON, {}) | own.get(visit, {})
