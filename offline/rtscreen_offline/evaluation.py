"""Cross-validation."""

import csv
import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.text import cell
from rtscreen_offline.cohorts import load_cohort
from rtscreen_offline.dataset import Dataset, prepare
from rtscreen_offline.fit import fit, window_labels
from rtscreen_offline.jobs import run_jobs
from rtscreen_offline.metrics import figures
from rtscreen_offline.predict import Scores, predict
from rtscreen_offline.protocols import Fold, cyclic
from rtscreen_offline.recipe import Recipe, load_recipe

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


class FoldResult(NamedTuple):
    scores: Scores
    epoch: int


@dataclass(frozen=True)
class Evaluation:
    recipe: Recipe
    dataset: Dataset
    folds: list[Fold]
    results: list[FoldResult]
    seed: int

    def metrics(self) -> dict[str, Any]:
        takes = [take for fold in self.folds for take in fold.test]
        labels = window_labels(takes)[:, 0]
        settled, provisional, full = map(
            np.concatenate, zip(*(result.scores for result in self.results), strict=True)
        )
        names = np.repeat([t.entry.participant for t in takes], [len(t) for t in takes])
        _, first, person = np.unique(names, return_index=True, return_inverse=True)
        windows = np.bincount(person)
        return {
            "window": figures(labels, settled[:, 0]),
            "window_provisional": figures(labels, provisional[:, 0]),
            "window_full_blocks": figures(labels[full], settled[full, 0]),
            "participant": figures(labels[first], np.bincount(person, settled[:, 0]) / windows),
            "participant_vote": figures(
                labels[first], np.bincount(person, settled[:, 0] >= 0.5) / windows
            ),
            "epochs": [result.epoch for result in self.results],
        }

    def write(self, out: Path) -> None:
        out.mkdir(mode=0o700, parents=True, exist_ok=True)
        metrics = self.metrics() | {"left_out": self.dataset.left_out}
        (out / "metrics.json").write_text(json.dumps(metrics, indent=2), "utf-8")
        with (out / "predictions.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(COLUMNS)
            for number, (fold, result) in enumerate(zip(self.folds, self.results, strict=True)):
                windows = ((t.entry, start) for t in fold.test for start in t.facts.starts)
                for row, (entry, start) in enumerate(windows):
                    who = (cell(entry.participant), cell(entry.file.name), start, number, self.seed)
                    for k, target in enumerate(self.recipe.targets):
                        scores = (result.scores.settled[row, k], result.scores.provisional[row, k])
                        writer.writerow((*who, cell(target.name), entry.labels[k], *scores))


def _run_fold(recipe: Recipe, fold: Fold, seed: int) -> FoldResult:
    if recipe.fitting.keep == "last":
        fitted = fit(recipe, fold.train + fold.validation, (), seed)
    else:
        fitted = fit(recipe, fold.train, fold.validation, seed)
    return FoldResult(predict(fitted.network, fold.test), fitted.epoch)


def evaluate(
    cohort: str | Path,
    recipe: str | Path | Recipe,
    out: str | Path | None = None,
    *,
    epochs: int | None = None,
    overrides: Overrides = NO_OVERRIDES,
) -> Evaluation:
    """Cross-validate a recipe; write `metrics.json` and `predictions.csv` into `out`."""
    recipe, seed = load_recipe(recipe, epochs), 0
    targets = tuple(target.name for target in recipe.targets)
    dataset = prepare(load_cohort(cohort, targets, overrides), recipe)
    folds = cyclic(dataset.takes, seed)
    results = run_jobs([partial(_run_fold, recipe, fold, seed) for fold in folds], "Folds")
    evaluation = Evaluation(recipe, dataset, folds, results, seed)
    if out is not None:
        evaluation.write(Path(out))
    return evaluation
