"""What `validate` found on a site's own people: a page, and a table by person."""

from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rtscreen.atomic import write_whole
from rtscreen_offline.audit.confounds import Audit
from rtscreen_offline.audit.raw_spectra import CohortSpectra
from rtscreen_offline.bundling.calibrate import Person, held_out_calls
from rtscreen_offline.bundling.setup_validation import HeldOut, SetupValidation, held_out_people
from rtscreen_offline.datasets.dataset import Dataset
from rtscreen_offline.forks import side_by_side
from rtscreen_offline.report import charts, tables
from rtscreen_offline.report.challenge_table import challenge_tables, challenges_of
from rtscreen_offline.report.files import write_csv
from rtscreen_offline.report.page import spectra_chart, template
from rtscreen_offline.stats.metrics import Scored

COLUMNS = ("participant", "target", "label", "clean_seconds", "score", "low", "high", "verdict")


class SiteResult(NamedTuple):
    model: str
    setup: str
    dataset: Dataset
    held_out: HeldOut
    validation: SetupValidation
    spectra: CohortSpectra
    audit: Audit


class _Target(NamedTuple):
    curves: str | None
    spectra: str | None


def write_site_report(
    result: SiteResult, sensitivity: float | None, report: Path, table: Path
) -> None:
    recipe = result.dataset.recipe
    rows, targets = list[tuple[object, ...]](), {}
    for place, target in enumerate(recipe.targets):
        if target.name in result.validation.results:
            people = held_out_people(result.held_out, place, recipe.graph.seconds)
            rows += _rows(result.validation, target.name, people, sensitivity)
            targets[target.name] = _target(result, place, people)
    write_csv(table, COLUMNS, rows)
    page = template("site.html").render(
        result._asdict(),
        targets=targets,
        tables=tables,
        moves=list(challenge_tables(challenges_of(result.validation.results))),
        table_name=table.name,
        version=version("rtscreen"),
    )
    write_whole(report, page.encode(errors="replace"))


def _rows(
    validation: SetupValidation, target: str, people: list[Person], sensitivity: float | None
) -> Iterator[tuple[object, ...]]:
    """Yield each person's uncalibrated score, and their leave-one-out verdict."""
    judged = validation.setup is not None and target in validation.setup.calibrations
    calls = held_out_calls(people, sensitivity) if judged else [""] * len(people)
    for person, call in zip(people, calls, strict=True):
        scores = (round(float(score), 4) for score in (person.mean, *person.interval))
        yield person.code, target, person.label, person.clean_seconds, *scores, call


def _target(result: SiteResult, place: int, people: list[Person]) -> _Target:
    def scored(labels: list[int], scores: list[float]) -> list[Scored]:
        return [Scored(np.array(labels), np.array(scores), np.arange(len(labels)))]

    windows = scored(
        [recording.entry.labels[place] for recording, settled in result.held_out for _ in settled],
        [score for _, settled in result.held_out for score in settled[:, place]],
    )
    means = scored([person.label for person in people], [person.mean for person in people])
    spectra = partial(spectra_chart, result.dataset.recordings, result.spectra, place)
    curves = partial(charts.curves, windows, means, "People")
    return _Target(*side_by_side([curves, spectra], None))
