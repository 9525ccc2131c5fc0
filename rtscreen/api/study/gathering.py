"""Gathers the values of each visit of a study, and its results as far as they may be shown."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rtscreen.analysis.results import VisitResult
from rtscreen.api.blinding import blind_site, quality_only
from rtscreen.api.screen import read_started
from rtscreen.api.study.results import current_visits, rows_of
from rtscreen.events import Started
from rtscreen.layout.remarks import some_of
from rtscreen.reporting.rows import Row
from rtscreen.scoring.model import Model
from rtscreen.stages.phases import condition_key
from rtscreen.studies.records import Headset
from rtscreen.studies.study import PERSON, Study, values_at
from rtscreen.studies.takes import Take

STILL_BLIND = "The study is blind, so no result is shown. Whoever may know adds --unblind."
TRAINED = "The model was trained on this person, so its score says nothing."


class Gathered(NamedTuple):
    visits: list[VisitResult]  # by participant, then visit
    blind: bool


def gather(
    study: Study,
    models: Sequence[Model] = (),
    setup: str | None = None,
    *,
    unblind: bool,
    tell: Callable[[str], object],
) -> Gathered:
    takes = current_visits(study)
    if running := [f"{t.participant} at {t.visit}" for t in takes if t.clean_seconds is None]:
        tell(f"Left out, as still being recorded: {some_of(running)}.")
    sessions = {t.folder: None if t.record.file else read_started(t.folder) for t in takes}
    blind = not unblind and _is_blind(study, sessions.values())
    if blind:
        tell(STILL_BLIND)
    takes = [take for take in takes if take.clean_seconds is not None]
    trained = {
        (digest, code)
        for use in study.uses()
        if use.kind == "bundle"
        for digest in use.digest.split()
        for code in use.participants
    }
    values, columns, found = study.values(), study.columns(), {}

    def imported(code: str, visit: str) -> dict[str, str]:
        own = values_at(values, code, visit)
        return {name: own[name] for name in columns if name in own}

    for take, rows in zip(takes, rows_of(study, takes, models, setup), strict=True):
        started = sessions[take.folder]
        scored = [(m.name, m.digest, [t.name for t in m.manifest.targets]) for m in models]
        if started and not models:
            scored = [(m.name, m.digest, list(m.targets)) for m in started.models]
        for name, digest, targets in scored:
            if (digest, take.participant) in trained:
                rows = [_without_scores(row, name, targets) for row in rows]
        rows = list(map(quality_only, rows)) if blind else rows
        own = imported(take.participant, take.visit)
        found[take.participant, take.visit] = _result(take, started, rows, own)

    visits, names = [], study.visit_names()
    for code in study.participants():
        had = [name for name in names if (code, name) in found or name in values.get(code, {})]
        for name in had or [PERSON] * (code in values):
            unrecorded = VisitResult(code, name, imported(code, name))
            visits.append(found.get((code, name), unrecorded))
    return Gathered(visits, blind)


def _is_blind(study: Study, sessions: Iterable[Started | None]) -> bool:
    """One blind session is enough: the others' results would give its group away."""
    return blind_site(study.site) or any(started and started.blind for started in sessions)


def _without_scores(row: Row, model: str, targets: Iterable[str]) -> Row:
    for target in targets:
        name = f"{model}_{target}" if f"{model}_{target}_score" in row else target
        if f"{name}_score" in row:
            row = row | {f"{name}_verdict": None, f"{name}_score": None, f"{name}_note": TRAINED}
    return row


def _result(
    take: Take, started: Started | None, rows: list[Row], values: dict[str, str]
) -> VisitResult:
    error = str(rows[0].get("error") or "")
    return VisitResult(
        take.participant,
        take.visit,
        values,
        take.recording.relative_to(take.study).as_posix(),
        started.time[:10] if started else "",
        _equipment(take.record.headset),
        {condition_key(str(row.get("phase") or "")): row for row in rows if not error},
        error,
        take.shortfall or "",
    )


def _equipment(headset: Headset) -> str:
    device = headset.device or "Unnamed device"
    reference = f"reference {headset.reference or 'not stated'}"
    return f"{device}, {len(headset.electrodes)} electrodes at {headset.sfreq:.0f} Hz, {reference}"
