"""A study's folder as a cohort: the take that counts for each visit, with its imported values."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path

from rtscreen.api.study.results import current_visits
from rtscreen.errors import UserError
from rtscreen.files.recording import Recording
from rtscreen.files.tables import Row, column_key
from rtscreen.measures.eyes import EyePhases
from rtscreen.personal.examples import annotations_of
from rtscreen.studies.folder import is_study
from rtscreen.studies.study import Study, values_at
from rtscreen.studies.takes import Take
from rtscreen.studies.visits import visit_key
from rtscreen_offline.cohorts.cohort import Cohort, Entry, some
from rtscreen_offline.cohorts.covariates import Covariates
from rtscreen_offline.cohorts.labels import Wanted, contradictions, cutoffs, label_rules
from rtscreen_offline.cohorts.ratings import with_ratings
from rtscreen_offline.cohorts.table import span_of


def load(path: Path, wanted: Wanted, visit: str | None = None) -> Cohort | None:
    if not is_study(path):
        return None
    study = Study(path)
    takes, values, columns = _at(study, visit), study.values(), study.columns()
    if wanted.targets and not (columns or wanted.rules):
        raise UserError(f"the study {path} has no labels. Enter them with `rtscreen study import`.")
    rows = []
    for place, take in enumerate(takes):  # a row's line is its take's place
        own = values_at(values, take.participant, take.visit)
        rows.append(Row(place, {column_key(name): own.get(name, "") for name in columns}))
    split, _ = with_ratings(rows, wanted.rules, lambda row: [_entry(takes[row.line], row, wanted)])
    try:
        rules = label_rules(split[0][0].cells, wanted) if split else []
    except UserError as error:
        raise UserError(f"the study {path} cannot be used. {error}") from error

    entries: list[Entry] = []
    left_out, labelled = list(_superseded(study, takes)), []
    unrated = sorted(set(range(len(takes))) - {row.line for row, _ in split})
    left_out += (f"{takes[n].participant} at {takes[n].visit} has no rating." for n in unrated)
    covariates, faulty = Covariates(rows), defaultdict(list)
    for row, blocks in split:
        take = takes[row.line]
        name = f"{take.participant} at {take.visit}"
        if take.record.quality is None:
            left_out.append(f"{name} is still being recorded.")
        elif take.record.quality.unreadable:
            left_out.append(f"{name} cannot be read.")
        elif empty := [rule.column for rule in rules if not row.cells[rule.column]]:
            left_out.append(f"{name} has no {' and no '.join(empty)}.")
        else:
            try:
                labels = tuple(rule.read(row.cells) for rule in rules)
                parts = blocks or _by_annotation(_entry(take, row, wanted), take)
                entries += (covariates.add_to(replace(e, labels=labels), row) for e in parts)
                labelled.append(row)
            except UserError as error:
                faulty[str(error)].append(name)

    found = (*cutoffs(rules), *contradictions(rules, labelled), *covariates.cautions())
    # A study has no lines to point to, and a caution may reach a model's card, so it names nobody.
    cautions = [re.sub(r"(?i) \(line [^)]*\)|(^| on )line [^:]*(?=:)", "", c) for c in found]
    if gone := len(study.withdrawn()):
        cautions.append(f"People who withdrew from the study, and are left out: {gone}.")
    return Cohort(
        study.folder.name,
        tuple(entries),
        cautions=tuple(caution.removeprefix(": ") for caution in cautions),
        problems=tuple(f"{some(names)}: {fault}" for fault, names in faulty.items()),
        left_out=tuple(dict.fromkeys(left_out)),
    )


def _at(study: Study, visit: str | None) -> list[Take]:
    takes = current_visits(study)
    chosen = [t for t in takes if visit is None or visit_key(t.visit) == visit_key(visit)]
    if takes and not chosen:
        known = ", ".join(dict.fromkeys(take.visit for take in takes))
        raise UserError(f"the study has no recording of a visit {visit}. It has: {known}.")
    return chosen


def _superseded(study: Study, counted: list[Take]) -> Iterator[str]:
    numbers = {(take.participant, take.visit): take.record.number for take in counted}
    for take in study.takes():
        own = take.record.number
        if (number := numbers.get((take.participant, take.visit), own)) != own:
            yield f"Take {own} of {take.participant} at {take.visit} is superseded by {number}."


def _entry(take: Take, row: Row, wanted: Wanted) -> Entry:
    """What was stated when the recording was added holds; an option fills only what was not."""
    fields = take.overrides.__struct_fields__
    stated = (getattr(take.overrides, f) or getattr(wanted.overrides, f) for f in fields)
    return Entry(
        take.recording,
        take.participant,
        (),
        type(take.overrides)(*stated),
        condition=row.cells.get("condition", ""),
        span=span_of(row),
        study=take.study,
        visit=take.visit,
    )


def _by_annotation(entry: Entry, take: Take) -> list[Entry]:
    """Split a recording without a plan as its measures are: where the eyes close and open."""
    if (
        entry.span
        or take.record.planned
        or not (take.record.quality and take.record.quality.phases)
    ):
        return [entry]
    spans = _annotated(entry.whole())
    parts = [replace(entry, condition=eyes, span=(start, end)) for start, end, eyes in spans]
    return [part for part in parts if part.is_in(entry.condition)] or parts or [entry]


def _annotated(recording: Recording) -> Iterator[tuple[float, float, str]]:
    phases, marks = EyePhases(), [(each.start, each.text) for each in annotations_of(recording)]
    for start, text in marks:
        phases.mark(start, text)
    if phases.guided:  # its features are split by phase
        return
    spans = pairwise([*(start for start, _ in marks), math.inf])
    for phase, run in groupby(spans, lambda span: phases.of(span[0], 0.0)):
        (start, end), *later = run
        if phase and phase.name and start < recording.seconds:
            yield start, later[-1][1] if later else end, phase.name
