"""The folder of results: JSON for scripts, CSV for spreadsheets."""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rtscreen.text import cell
from rtscreen_offline.evaluation import Evaluation
from rtscreen_offline.store import write_whole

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


def make_folder(out: str | Path | None) -> Path | None:
    """Before the work, so that a folder that cannot be made costs nothing."""
    if out is None:
        return None
    Path(out).mkdir(mode=0o700, parents=True, exist_ok=True)
    return Path(out)


def write_json(path: Path, content: object) -> None:
    write_whole(path, json.dumps(content, indent=1, allow_nan=False).encode())


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        writer.writerows([cell(v) if isinstance(v, str) else v for v in row] for row in rows)


def write_evaluation(evaluation: Evaluation, out: Path) -> None:
    write_json(
        out / "metrics.json", evaluation.metrics() | {"left_out": evaluation.dataset.left_out}
    )
    write_csv(out / "predictions.csv", COLUMNS, _predictions(evaluation))


def _predictions(evaluation: Evaluation) -> Iterator[tuple[object, ...]]:
    for take, seed, fold, scores in evaluation.tested:
        entry = take.entry
        for row, start in enumerate(take.facts.starts):
            for k, target in enumerate(evaluation.recipe.targets):
                who = (entry.participant, entry.name, start, fold, seed, target.name)
                yield *who, entry.labels[k], scores.settled[row, k], scores.provisional[row, k]
