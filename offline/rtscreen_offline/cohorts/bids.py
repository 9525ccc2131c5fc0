"""Loads a BIDS folder. Labels are in `participants.tsv`, and each task is a condition."""

from collections import defaultdict
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.files.tables import Row, read_table
from rtscreen.participants import identity
from rtscreen_offline.cohorts.cohort import Cohort, Entry
from rtscreen_offline.cohorts.from_rows import listed
from rtscreen_offline.cohorts.labels import Wanted

EXTENSIONS = [".edf", ".bdf", ".vhdr", ".set"]


def load(path: Path, wanted: Wanted) -> Cohort | None:
    if not (path / "dataset_description.json").is_file():
        return None
    from mne_bids import find_matching_paths

    if not (table := path / "participants.tsv").is_file():
        raise UserError(f"{path} has no participants.tsv. Add one, with a column of labels.")
    recordings = defaultdict(list)
    paths = find_matching_paths(
        path, datatypes="eeg", suffixes="eeg", extensions=EXTENSIONS, ignore_nosub=True
    )
    for recording in sorted(paths, key=str):
        recordings[f"sub-{recording.subject}"].append(recording)

    folders: dict[str, str] = {}
    for name in recordings:
        if (other := folders.setdefault(identity(name), name)) != name:
            raise UserError(
                f"in {path}, {other} and {name} may be one person or two. Put one person's "
                "recordings in one folder, or give two people other letters or numbers."
            )

    def person(row: Row) -> str:
        code = row.cells["participant id"]
        return folders.get(identity(code), code)

    def entries_of(row: Row) -> list[Entry]:
        return [
            Entry(
                each.fpath,
                person(row),
                (),
                wanted.overrides,
                " ".join(filter(None, (each.session, each.task, each.run))),
                each.task or "",
            )
            for each in recordings.get(person(row), ())
        ]

    rows = read_table(table, ("participant_id",))
    unlisted = sorted(recordings.keys() - set(map(person, rows)))
    left_out = tuple(f"{name} has no row in {table.name}." for name in unlisted)
    return listed(Cohort(path.resolve().name, (), left_out=left_out), rows, wanted, entries_of)
