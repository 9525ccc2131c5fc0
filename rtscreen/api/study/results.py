"""Each take's rows of results, which are kept until its marks, the models or the code change."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec

import rtscreen
from rtscreen.atomic import write_whole
from rtscreen.errors import UserError
from rtscreen.events import Calibrated, Event, Summary
from rtscreen.layout.header import Overrides
from rtscreen.studies.records import Quality
from rtscreen.studies.recovery import abandoned, in_progress
from rtscreen.studies.study import Study
from rtscreen.studies.takes import Take, counted

if TYPE_CHECKING:  # `status` seldom measures, and should not wait for these
    from rtscreen.reporting.rows import Row
    from rtscreen.scoring.model import Model

BATCH = 200  # recordings that are measured before their rows are stored
_DECIDING = "layout files stages features quality measures scoring verdicts reporting"


class _Kept(msgspec.Struct):
    version: Literal[1]
    key: str
    rows: list[dict[str, str | float | None]]


def current_visits(study: Study) -> list[Take]:
    """Return the take that counts for each visit, once interrupted and reviewed ones are measured.

    A take that is still being recorded has no `clean_seconds`.
    """
    takes = study.takes()
    unsettled = [t for t in takes if not t.record.quality or t.record.quality.marks != t.marks()]
    stale = [take for take in unsettled if not in_progress(take.folder)]
    whole = [take for take in stale if not abandoned(take.folder, take.record)]
    if len(whole) < len(stale):
        study.register.rebuild()
    rows_of(study, whole)
    return study.visits() if stale else counted(takes)


def rows_of(
    study: Study, takes: Sequence[Take], models: Sequence["Model"] = (), setup: str | None = None
) -> list[list["Row"]]:
    """Return each take's rows, those of `screen --out`, and compute only those that are not kept.

    Without `models`, a session has the scores of its own, and any other recording has none.
    """
    keys = [_key(take, models, setup) for take in takes]
    rows = [_kept(take, key, bool(models)) for take, key in zip(takes, keys, strict=True)]
    missing = [place for place, kept in enumerate(rows) if not kept]
    for first in range(0, len(missing), BATCH):
        places = missing[first : first + BATCH]
        computed = _compute([takes[place] for place in places], models, setup)
        for place in places:
            rows[place] = computed[takes[place].recording]
        _keep(study, [(takes[place], keys[place], rows[place]) for place in places], bool(models))
    return rows


def keep_events(study: Study, take: Take, events: Iterable[Event]) -> None:
    """Keep the results that a session has just reached, so that it need not be read again."""
    from rtscreen.reporting.rows import result_rows

    _keep(study, [(take, _key(take, (), None), result_rows(events))], scored=False)


def _compute(
    takes: Sequence[Take], models: Sequence["Model"], setup: str | None
) -> dict[Path, list["Row"]]:
    from rtscreen.api.screen_table import screen_rows

    stated = {take.recording: (take.participant, take.overrides) for take in takes}
    return screen_rows(list(stated), partial(_events, stated, setup), list(models), False)


def _events(
    stated: dict[Path, tuple[str, Overrides]], setup: str | None, file: Path, models: list["Model"]
) -> list[Event]:
    from rtscreen.api.screen import read_started, screen_one
    from rtscreen.files import marks_path
    from rtscreen.reporting.event_log import Record
    from rtscreen.session.own_bundles import own_models

    participant, overrides = stated[file]
    stored: list[Event] = []
    if not models and (started := read_started(file)):
        if not marks_path(file).exists():
            stored = [event for event in Record(file) if isinstance(event, Calibrated | Summary)]
        if not any(isinstance(event, Summary) for event in stored) and started.model_files:
            with suppress(UserError):  # without its bundles, a session still has its measures
                models = own_models(started, started.model_files)
    events = screen_one(file, models, setup=setup, participant=participant, overrides=overrides)
    return [*events, *stored]


def _keep(study: Study, results: Sequence[tuple[Take, str, list["Row"]]], scored: bool) -> None:
    with study.register.locked():
        present = [result for result in results if result[0].folder.parent.exists()]
        study.keep_qualities((take, _quality(take, rows)) for take, _, rows in present)
        for take, key, rows in present:
            if "error" not in rows[0]:
                write_whole(_path(take, scored), msgspec.json.encode(_Kept(1, key, rows)))


def _quality(take: Take, rows: Sequence["Row"]) -> Quality:
    clean = {str(row.get("phase") or ""): float(row.get("clean_seconds") or 0) for row in rows}
    phases = {phase: seconds for phase, seconds in clean.items() if phase}
    total = max(sum(phases.values()), clean.get("", 0.0))
    return Quality(total, phases, take.marks(), "error" in rows[0])


def _kept(take: Take, key: str, scored: bool) -> list["Row"]:
    if take.record.quality and take.record.quality.marks == take.marks():
        with suppress(FileNotFoundError, msgspec.DecodeError):
            kept = msgspec.json.decode(_path(take, scored).read_bytes(), type=_Kept)
            return kept.rows if kept.key == key else []
    return []


def _path(take: Take, scored: bool) -> Path:
    return take.folder.with_suffix(".scores.json" if scored else ".rows.json")


def _key(take: Take, models: Sequence["Model"], setup: str | None) -> str:
    return " ".join([_code_key(), take.marks(), setup or "", *(model.digest for model in models)])


@cache
def _code_key() -> str:
    digest = sha256(" ".join(map(version, ("numpy", "scipy", "mne"))).encode())
    for package in _DECIDING.split():
        for file in sorted(Path(rtscreen.__path__[0], package).rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()[:16]
