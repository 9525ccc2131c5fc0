"""Puts an evaluation, and whatever the other commands have added to it, on one page."""

import platform
from collections.abc import Callable, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import msgspec
import numpy as np
import pandas as pd

from rtscreen.atomic import write_whole
from rtscreen_offline.audit.band_differences import Difference, group_differences
from rtscreen_offline.audit.confounds import by_person
from rtscreen_offline.audit.raw_spectra import CohortSpectra
from rtscreen_offline.crossval.evaluation import Evaluation
from rtscreen_offline.crossval.protocols import person
from rtscreen_offline.crossval.results import AttributionSummary, ComparisonSummary
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.forks import side_by_side
from rtscreen_offline.recipes.grid import described
from rtscreen_offline.report import charts, tables, text_tables
from rtscreen_offline.report.challenge_table import challenge_tables
from rtscreen_offline.report.files import read_section, write_csv

LIBRARIES = ("rtscreen", "torch", "numpy", "scipy", "scikit-learn")


class _Target(NamedTuple):
    differences: list[Difference]
    scalp_maps: str | None
    curves: str | None
    spectra: str | None


def template(name: str) -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(
        loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    return environment.get_template(name)


def spectra_chart(
    recordings: Sequence[CachedRecording], spectra: CohortSpectra, target: int
) -> str | None:
    """Plot the spectrum of each class's unfiltered signal, at the model's electrodes."""
    used = np.isin(spectra.electrodes, recordings[0].info.electrodes)
    if not used.any():
        return None
    people = by_person(pd.DataFrame(spectra.decibels[:, used].mean(axis=1)), recordings, target)
    return charts.spectra([people.xs(label, level="label").to_numpy() for label in (0, 1)])


def write_report(evaluation: Evaluation, folder: Path, command: str) -> None:
    """Write report.html and groups.csv."""
    summary, recordings = evaluation.summary, evaluation.dataset.recordings
    jobs: list[Callable[[], Any]] = []
    for k in range(len(summary.targets)):
        spectra = partial(spectra_chart, recordings, evaluation.spectra, k)
        jobs += partial(_differences, evaluation, k), partial(_curves, evaluation, k), spectra
    jobs.append(partial(_losses, evaluation))
    drawn = iter(side_by_side(jobs, evaluation.dataset.workers))
    targets = {
        name: _Target._make((*next(drawn), next(drawn), next(drawn))) for name in summary.targets
    }
    rows = ((name, *row) for name, target in targets.items() for row in target.differences)
    write_csv(folder / "groups.csv", ("target", *Difference._fields), rows)
    page = template("page.html").render(
        comparison=read_section(folder / "comparison", evaluation, ComparisonSummary),
        ablation=read_section(folder / "ablation", evaluation, ComparisonSummary),
        attribution=read_section(folder / "attribution", evaluation, AttributionSummary),
        evaluation=evaluation,
        cohort=evaluation.dataset.cohort,
        people=len(set(map(person, recordings))),
        summary=summary,
        moves=list(challenge_tables(summary.challenge)),
        targets=targets,
        losses=next(drawn),
        chosen=pd.Series(map(described, summary.chosen)).value_counts(),
        command=command,
        recipe=msgspec.json.format(msgspec.json.encode(evaluation.recipe), indent=2).decode(),
        versions={"Python": platform.python_version()} | {n: version(n) for n in LIBRARIES},
        charts=charts,
        tables=tables,
        text=text_tables,
    )
    write_whole(folder / "report.html", page.encode(errors="replace"))


def _differences(evaluation: Evaluation, target: int) -> tuple[list[Difference], str | None]:
    differences = group_differences(evaluation.dataset.recordings, evaluation.spectra, target)
    return differences, charts.scalp_maps(differences)


def _curves(evaluation: Evaluation, target: int) -> str | None:
    windows, means = (evaluation.repeats(level, target) for level in ("window", "participant"))
    return charts.curves(windows, means, text_tables.UNIT_TITLES[evaluation.unit(target)])


def _losses(evaluation: Evaluation) -> str | None:
    return charts.losses(evaluation.results) if evaluation.results[0].losses else None
