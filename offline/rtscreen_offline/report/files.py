"""The folder of results: JSON for scripts, CSV for spreadsheets. Each file is private."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import TypeVar

import msgspec

from rtscreen.atomic import write_whole
from rtscreen.escaping import cell
from rtscreen_offline.crossval.evaluation import Evaluation
from rtscreen_offline.crossval.results import AttributionSummary, ComparisonSummary, Section

S = TypeVar("S", bound=Section)

COLUMNS = (
    *("participant", "file", "start", "fold", "seed", "target", "label"),
    *("score", "provisional"),
)
COMPARED = (
    *("target", "model", "level", "figure", "value", "low", "high", "fold_mean", "fold_sd"),
    *("difference", "p_bootstrap_holm", "p_permutation_holm"),
)


def make_folder(out: str | Path | None) -> Path | None:
    """Create the results folder. Call it before the long work, so that a bad path fails early."""
    if out is None:
        return None
    Path(out).mkdir(mode=0o700, parents=True, exist_ok=True)
    return Path(out)


def write_json(path: Path, content: object) -> None:
    write_whole(path, json.dumps(content, indent=1, allow_nan=False).encode())


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(text := io.StringIO(newline=""))
    writer.writerow(columns)
    writer.writerows([cell(v) if isinstance(v, str) else v for v in row] for row in rows)
    write_whole(path, text.getvalue().encode(errors="replace"))


def write_evaluation(evaluation: Evaluation, out: Path) -> None:
    write_json(
        out / "metrics.json", evaluation.metrics() | {"left_out": evaluation.dataset.left_out}
    )
    write_csv(out / "predictions.csv", COLUMNS, _predictions(evaluation))


def write_comparison(
    stem: Path, evaluations: Mapping[str, Evaluation], summary: ComparisonSummary, command: str
) -> None:
    _write_section(stem, evaluations[summary.reference], summary, command)
    write_csv(stem.with_suffix(".csv"), COMPARED, _compared(summary))
    rows = ((name, *row) for name, each in evaluations.items() for row in _predictions(each))
    write_csv(stem.with_name(f"{stem.name}-predictions.csv"), ("model", *COLUMNS), rows)


def write_attribution(
    stem: Path, evaluation: Evaluation, summary: AttributionSummary, command: str
) -> None:
    _write_section(stem, evaluation, summary, command)
    rows = (
        (name, electrode, band, shap.mean_absolute[e][b], *(m[e][b] for m in shap.mean_by_label))
        for name, shap in summary.targets.items()
        for e, electrode in enumerate(summary.electrodes)
        for b, band in enumerate(summary.bands)
    )
    columns = ("target", "electrode", "band", "mean_absolute", "mean_label_0", "mean_label_1")
    write_csv(stem.with_suffix(".csv"), columns, rows)


def _write_section(stem: Path, evaluation: Evaluation, section: Section, command: str) -> None:
    section = msgspec.structs.replace(section, command=command, of=evaluation.key)
    write_json(stem.with_suffix(".json"), msgspec.to_builtins(section))


def read_section(stem: Path, evaluation: Evaluation, kind: type[S]) -> S | None:
    """Read a saved section, if it was made from the same data, recipe and folds."""
    try:
        section = msgspec.convert(json.loads(stem.with_suffix(".json").read_bytes()), kind)
    except (FileNotFoundError, ValueError, msgspec.ValidationError):
        return None
    return section if section.of == evaluation.key else None


def _compared(summary: ComparisonSummary) -> Iterator[tuple[object, ...]]:
    for target, compared in summary.targets.items():
        for model, level in product(compared.models, ("window", "participant", "participant_vote")):
            metrics = compared.models[model][level]
            for name, bounds in metrics.intervals.items():
                spread, test = metrics.by_fold.get(name), metrics.against_reference.get(name)
                yield (
                    *(target, model, level, name, metrics[name], *(bounds or (None, None))),
                    *((spread.mean, spread.sd) if spread else (None, None)),
                    *(test and getattr(test, column) for column in COMPARED[-3:]),
                )


def _predictions(evaluation: Evaluation) -> Iterator[tuple[object, ...]]:
    for recording, seed, fold, scores in evaluation.tested:
        entry = recording.entry
        for row, start in enumerate(recording.info.starts):
            for k, target in enumerate(evaluation.recipe.targets):
                who = (entry.participant, entry.name, start, fold, seed, target.name)
                yield *who, entry.labels[k], scores.settled[row, k], scores.provisional[row, k]
