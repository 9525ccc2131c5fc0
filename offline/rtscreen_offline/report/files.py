"""The folder of results: JSON for scripts, CSV for spreadsheets. Each file is private."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rtscreen.escaping import cell
from rtscreen_offline.crossval.evaluation import Evaluation
from rtscreen_offline.disk_cache import write_whole

COLUMNS = (
    "participant",
    "file",
    "start",
    "fold",
    "seed",
    "target",
    "label",
    "score",
    "provisional",
)
COMPARED = (
    *("target", "model", "level", "figure", "value", "low", "high", "fold_mean", "fold_sd"),
    *("difference", "p_bootstrap_holm", "p_permutation_holm"),
)


def make_folder(out: str | Path | None) -> Path | None:
    """Before the work, so that a folder that cannot be made costs nothing."""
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
    stem: Path, evaluations: Mapping[str, Evaluation], metrics: dict[str, Any], command: str
) -> None:
    write_section(stem, evaluations[metrics["reference"]], metrics, command)
    write_csv(stem.with_suffix(".csv"), COMPARED, _compared(metrics))
    rows = ((name, *row) for name, each in evaluations.items() for row in _predictions(each))
    write_csv(stem.with_name(f"{stem.name}-predictions.csv"), ("model", *COLUMNS), rows)


def write_section(
    stem: Path, evaluation: Evaluation, content: dict[str, Any], command: str
) -> None:
    """What another command adds to the report of `evaluation`."""
    write_json(stem.with_suffix(".json"), content | {"command": command, "of": evaluation.key})


def read_section(stem: Path, evaluation: Evaluation) -> dict[str, Any] | None:
    """None unless it rests on the same data, recipe and folds."""
    try:
        content = json.loads(stem.with_suffix(".json").read_bytes())
        return content if content["of"] == evaluation.key else None
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        return None


def _compared(metrics: dict[str, Any]) -> Iterator[tuple[object, ...]]:
    for target, found in metrics["targets"].items():
        for model, levels in found["models"].items():
            for level in ("window", "participant", "participant_vote"):
                own = levels[level]
                for name, bounds in own["intervals"].items():
                    test = own.get("against_reference", {}).get(name, {})
                    spread = own["by_fold"].get(name, {})
                    figure = (
                        own[name],
                        *(bounds or (None, None)),
                        *map(spread.get, ("mean", "sd")),
                    )
                    yield target, model, level, name, *figure, *map(test.get, COMPARED[-3:])


def _predictions(evaluation: Evaluation) -> Iterator[tuple[object, ...]]:
    for take, seed, fold, scores in evaluation.tested:
        entry = take.entry
        for row, start in enumerate(take.facts.starts):
            for k, target in enumerate(evaluation.recipe.targets):
                who = (entry.participant, entry.name, start, fold, seed, target.name)
                yield *who, entry.labels[k], scores.settled[row, k], scores.provisional[row, k]
