"""The SQLite register: an index of a study's records, with the log of its changes.

Whoever reads or changes the study holds its lock. A change stores its record first and indexes it
second, under a flag. A flag that is left standing, or a missing or damaged register, leads to a
rebuild, so an interruption at any point loses nothing.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from rtscreen.atomic import atomic_path
from rtscreen.errors import UserError
from rtscreen.files.tables import column_key
from rtscreen.participants import identity
from rtscreen.studies.folder import Settings, stored_changes
from rtscreen.studies.records import VERSION, Change, Imported, Record, Recorded, Used, Withdrawn
from rtscreen.studies.recovery import finish_withdrawals, found_takes
from rtscreen.studies.visits import visit_key

REGISTER, LOCK, CHANGING = "register.sqlite", ".lock", ".changing"
PATIENCE = 120  # seconds for which another program's change is waited on

_SCHEMA = f"""
PRAGMA user_version = {VERSION};
CREATE TABLE people (key TEXT PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE visits (key TEXT PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE columns (key TEXT PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE takes (participant TEXT, visit TEXT, number INTEGER, record BLOB NOT NULL,
    PRIMARY KEY (participant, visit, number));
CREATE TABLE cells (participant TEXT, visit TEXT, name TEXT, value TEXT NOT NULL,
    PRIMARY KEY (participant, visit, name)) WITHOUT ROWID;
CREATE TABLE uses (record BLOB NOT NULL);
CREATE TABLE withdrawn (token TEXT PRIMARY KEY);
CREATE TABLE log (time TEXT, account TEXT, action TEXT, participant TEXT, visit TEXT, detail TEXT);
"""


class Register:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self._folder, self._settings = folder, settings
        self.lock = FileLock(folder / LOCK, PATIENCE, mode=0o600)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other programs out. It may be nested."""
        try:
            held = self.lock.acquire()
        except Timeout:
            raise UserError(
                f"another program has kept the study {self._folder} busy for {PATIENCE} s. "
                "Let it end, and try again."
            ) from None
        with held:
            yield

    def select(self, query: str, *arguments: object) -> list[sqlite3.Row]:
        with self.locked():
            with suppress(sqlite3.DatabaseError), closing(self._connect()) as database:
                return database.execute(query, arguments).fetchall()
            self.rebuild()
            with closing(self._connect()) as database:
                return database.execute(query, arguments).fetchall()

    @contextmanager
    def changing(self) -> Iterator[list[Recorded | Change]]:
        """Yield a list for the records that the caller stores, and then index them."""
        with self.locked():
            self.select("SELECT 1 FROM log LIMIT 1")  # mends what an earlier change left
            with closing(self._connect()) as database:
                (self._folder / CHANGING).touch(0o600)
                records: list[Recorded | Change] = []
                yield records
                if any(isinstance(record, Withdrawn) for record in records):
                    database.close()
                    self.rebuild()
                    return
                with suppress(sqlite3.DatabaseError):  # the flag then stays
                    with database:
                        for record in records:
                            _index(database, record)
                    (self._folder / CHANGING).unlink()

    def rebuild(self) -> None:
        """Index the records in a new file, which has no free pages and no journal."""
        folder = self._folder
        with self.locked():
            (folder / CHANGING).touch(0o600)
            finish_withdrawals(folder, self._settings)
            records = [*found_takes(folder), *(change for _, change in stored_changes(folder))]
            for stale in (*folder.glob(f"{REGISTER}-*"), *folder.glob(".*.partial*")):
                stale.unlink()
            with atomic_path(folder / REGISTER) as new, closing(sqlite3.connect(new)) as database:
                database.executescript(_SCHEMA)
                with database:
                    for record in _by_time(records):
                        _index(database, record)
            (folder / CHANGING).unlink()

    def _connect(self) -> sqlite3.Connection:
        path = self._folder / REGISTER
        if (self._folder / CHANGING).exists() or not path.exists():
            self.rebuild()
        database = sqlite3.connect(path)
        try:
            if database.execute("PRAGMA user_version").fetchone()[0] != VERSION:
                raise sqlite3.DatabaseError("another version")
            database.execute("PRAGMA secure_delete = ON")
        except sqlite3.DatabaseError:
            database.close()
            raise
        return database


def _by_time(records: list[Recorded | Change]) -> list[Recorded | Change]:
    """Sort by time, but keep the changes in their stored order, whatever the clocks said."""
    changes = iter([record for record in records if not isinstance(record, Recorded)])
    timed = sorted(records, key=lambda record: datetime.fromisoformat(record.time))
    return [record if isinstance(record, Recorded) else next(changes) for record in timed]


def _index(database: sqlite3.Connection, record: Recorded | Change) -> None:
    if isinstance(record, Recorded):
        _index_take(database, record)
    elif isinstance(record, Imported):
        _index_values(database, record)
    elif isinstance(record, Used):
        database.execute("INSERT INTO uses VALUES (?)", [msgspec.json.encode(record)])
        _log(database, record, record.kind, detail=f"{record.path}, of {len(record.people)} people")
    else:
        database.execute("INSERT OR IGNORE INTO withdrawn VALUES (?)", [record.person])
        _log(database, record, "withdrawal")


def _index_take(database: sqlite3.Connection, take: Recorded) -> None:
    _name(database, "people", identity(take.participant), take.participant)
    _name(database, "visits", visit_key(take.visit), take.visit)
    key, encoded = (take.participant, take.visit, take.number), msgspec.json.encode(take)
    update = "UPDATE takes SET record = ? WHERE participant = ? AND visit = ? AND number = ?"
    if not database.execute(update, (encoded, *key)).rowcount:
        database.execute("INSERT INTO takes VALUES (?, ?, ?, ?)", (*key, encoded))
        action = "recorded" if take.live else "added"
        _log(database, take, action, take.participant, take.visit, f"take {take.number}")


def _index_values(database: sqlite3.Connection, sheet: Imported) -> None:
    before = {tuple(row[:3]): row[3] for row in database.execute("SELECT * FROM cells")}
    cells = {
        (code, visit, name): value
        for code, visits in sheet.values.items()
        for visit, values in visits.items()
        for name, value in values.items()
    }
    for code in sheet.values:
        _name(database, "people", identity(code), code)
    for visit in filter(None, dict.fromkeys(visit for _, visit, _ in cells)):
        _name(database, "visits", visit_key(visit), visit)
    for name in dict.fromkeys(name for _, _, name in cells):
        _name(database, "columns", column_key(name), name)
    _log(database, sheet, "imported", detail=f"{len(cells)} values of {len(sheet.values)} people")
    for (code, visit, name), value in cells.items():
        if (old := before.get((code, visit, name), value)) != value:
            _log(database, sheet, "overwritten", code, visit, f"{name}: {old} became {value}")
    rows = ((*key, value) for key, value in cells.items())
    database.executemany("INSERT OR REPLACE INTO cells VALUES (?, ?, ?, ?)", rows)


def _name(database: sqlite3.Connection, table: str, key: str, name: str) -> None:
    database.execute(f"INSERT OR IGNORE INTO {table} VALUES (?, ?)", (key, name))


def _log(
    database: sqlite3.Connection,
    record: Record,
    action: str,
    participant: str = "",
    visit: str = "",
    detail: str = "",
) -> None:
    entry = record.time, record.account, action, participant, visit, detail
    database.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?, ?)", entry)
