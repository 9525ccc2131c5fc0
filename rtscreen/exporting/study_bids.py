"""Writes a whole study as one BIDS data set, with its imported values."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.progress import track

from rtscreen.atomic import write_whole
from rtscreen.errors import UserError
from rtscreen.escaping import cell, printable
from rtscreen.exporting.bids import bids_label, write_recording
from rtscreen.exporting.continuous import Track
from rtscreen.files import open_recording
from rtscreen.files.tables import column_key, number
from rtscreen.studies.recovery import in_progress
from rtscreen.studies.study import Study, Values, values_at
from rtscreen.user_dirs import make_private

MISSING = "n/a"
OLDEST = 89  # BIDS caps ages, since few people are older
IDS = ("participant_id", "session_id")


def write_study(folder: Path, root: Path, tell: Callable[[str], object]) -> Path:
    """Write the take that counts for each visit. `root` appears whole, or not at all."""
    if root.is_symlink() or (root.exists() and (not root.is_dir() or any(root.iterdir()))):
        raise UserError(f"{root} exists, and is kept. Give another --out.")
    study = Study(folder)
    subjects, sessions = _labels(study.participants()), _labels(study.visit_names())
    takes, written = study.visits(), []
    with TemporaryDirectory(".partial", ".", make_private(root.absolute().parent)) as temporary:
        staged = make_private(Path(temporary, "bids"))
        for take in track(takes, "Exporting", console=Console(stderr=True), refresh_per_second=2):
            try:
                if in_progress(take.folder):
                    raise UserError("it is still being recorded.")
                signal = Track(open_recording(take.recording, take.overrides))
                write_recording(signal, staged, subjects[take.participant], sessions[take.visit])
                written.append(take.participant)
            except UserError as error:
                tell(f"Left out {take.participant} at {take.visit}: {error}")
        if not written:
            raise UserError(f"the study {study.folder} has no recording that can be exported.")
        people = {code: subjects[code] for code in written}
        values = study.values()
        if unrecorded := len(values.keys() - people.keys()):
            tell(f"People left out, since they have values but no recording: {unrecorded}.")
        _write_values(staged, people, sessions, values)
        description = staged / "dataset_description.json"
        stated = json.loads(description.read_text("utf-8")) | {"Name": study.folder.name}
        stated.pop("Authors", None)  # mne-bids makes them up
        _write_json(description, stated)
        study.record_use("export", root, people)
        if root.exists():
            root.rmdir()
        staged.rename(root)
    return root


def _labels(names: Sequence[str]) -> dict[str, str]:
    """Give each name a BIDS label of its own: `a-b` and `äb` must not share a folder."""
    labels: dict[str, str] = {}
    taken: set[str] = set()
    for place, name in enumerate(names, 1):
        label = bids_label(name) or str(place)
        while label.casefold() in taken:
            label += "x"
        taken.add(label.casefold())
        labels[name] = label
    return labels


def _write_values(
    root: Path, people: Mapping[str, str], sessions: Mapping[str, str], values: Values
) -> None:
    """participants.tsv gets the columns that change in nobody, and phenotype/ all, by visit."""
    own = {code: values.get(code, {}) for code in people}
    seen: dict[tuple[str, str], set[str]] = {}
    for code, visits in own.items():
        for name, value in (each for cells in visits.values() for each in cells.items()):
            seen.setdefault((code, name), set()).add(value)
    varying = {name for (_, name), found in seen.items() if len(found) > 1}
    constant: dict[str, dict[str, str]] = {code: {} for code in people}
    for (code, name), found in seen.items():
        if name not in varying:
            constant[code][name] = next(iter(found))
    _write_table(root / "participants.tsv", {people[code]: constant[code] for code in people})
    for visit, label in sessions.items():  # BIDS allows a person only one row in a table
        rows = {
            subject: values_at(values, code, visit)
            for code, subject in people.items()
            if visit in own[code] or (root / f"sub-{subject}" / f"ses-{label}").is_dir()
        }
        if any(rows.values()):
            _write_table(make_private(root / "phenotype") / f"visit_{label}.tsv", rows)


def _write_table(path: Path, rows: Mapping[str, Mapping[str, str]]) -> None:
    """Write each subject's cells, and a description of the columns beside them."""
    names = {name: _heading(name) for cells in rows.values() for name in cells}
    lines: list[tuple[str, ...]] = [(IDS[0], *names.values())]
    lines += ((f"sub-{s}", *(_cell(n, row.get(n, "")) for n in names)) for s, row in rows.items())
    write_whole(path, "".join("\t".join(line) + "\n" for line in lines).encode())
    meanings = {h: {"Description": f"The imported column {name}"} for name, h in names.items()}
    _write_json(path.with_suffix(".json"), meanings)


def _heading(name: str) -> str:
    key = column_key(name).replace(" ", "_")
    if key in ("age", "sex"):
        return key
    return cell(printable(name)).replace('"', "'") + "_imported" * (key in IDS)


def _cell(name: str, text: str) -> str:
    value = number(text)
    if value is not None and column_key(name) == "age":
        return f"{min(value, OLDEST):g}"
    if re.fullmatch(r"[-−+]?\d+([.,]\d+)?", text):
        return text.replace(",", ".").replace("−", "-")
    return cell(printable(text)).replace('"', "'") or MISSING


def _write_json(path: Path, content: Mapping[str, object]) -> None:
    write_whole(path, (json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode())
