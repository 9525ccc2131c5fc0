"""Which models learn from two cheap headsets: `python -m benchmarks.headsets [epoc] [flex]`

The recordings are in the folder that RTSCREEN_DATA names.
"""

import os
from pathlib import Path

from benchmarks.measure import run_parts
from rtscreen_offline.api.options import Options
from rtscreen_offline.crossval.evaluation import cross_validate
from rtscreen_offline.datasets.montage import on_electrodes

EPOCHS = {
    "covariance": None,
    "fatigue": 50,
    "depression-robust": 3,
    "emotion": 3,
    "anxiety-small": 2,
    "fatigue-robust": 30,
}


def _rows(folder, target, condition, frontal):
    table = Path(os.environ["RTSCREEN_DATA"], folder, "cohort.csv")
    for name, epochs in EPOCHS.items():
        options = Options(
            target=[target], condition=condition, protocol="grouped", epochs=epochs, workers=1
        )
        recipe = options.recipe(name)
        if name.startswith("depression"):  # it reads three electrodes, and never guesses them
            recipe = on_electrodes(recipe, frontal)
        (dataset,) = options.datasets(table, recipe)
        evaluation = cross_validate(dataset, pool=options.pool)
        window, whole = (evaluation.level(level, 0) for level in ("window", "participant"))
        low, high = whole.intervals["auc"]
        print(
            f"  {name:<18} {len(dataset.recipe.graph.names):>2} electrodes, {window.count:>4} "
            f"windows: AUC {window.auc:.2f}; {whole.count:>3} {evaluation.unit(0)}s: "
            f"AUC {whole.auc:.2f} ({low:.2f}-{high:.2f})",
            flush=True,
        )


def epoc(_):
    """Guinea-Bissau: epilepsy, with eyes closed, in five folds of people."""
    _rows("guinea-bissau", "epilepsy", "eyes closed", ("AF3", "F3", "AF4"))


def flex(_):
    """SAM40: rest against arithmetic, in five folds of people."""
    _rows("sam40", "workload:state", None, ("Fp1", "Fz", "Fp2"))


if __name__ == "__main__":
    run_parts(epoc, flex)
