"""Whether each system learns: `python -m benchmarks.proofs [PART]...`

The real recordings are in the folder that RTSCREEN_DATA names.
"""

import os
from pathlib import Path

from benchmarks.measure import run_parts
from rtscreen_offline import compare, evaluate
from rtscreen_offline.api.simulate import simulate


def _row(name, figures):
    window, unit = figures["window"], figures["participant"]
    print(
        f"  {name:<34} windows {window['count']:>5} {window['balanced_accuracy']:6.1%} "
        f"AUC {window['auc']:.2f}   whole {unit['count']:>3} {unit['balanced_accuracy']:6.1%} "
        f"AUC {unit['auc']:.2f} {unit.get('intervals', {}).get('auc', '')}",
        flush=True,
    )


def _simulated(folder, shuffle):
    cohort = simulate(folder / "cohort", shuffle=shuffle)
    for recipe, options in (
        ("fatigue", {"epochs": 10, "protocol": "grouped"}),
        ("fatigue-components", {"epochs": 10, "protocol": "grouped"}),
        ("emotion", {"epochs": 3, "protocol": "grouped"}),
        ("emotion-scm", {"epochs": 2, "protocol": "grouped"}),
        ("anxiety-small", {"epochs": 2}),
        ("emotion", {"epochs": 60, "participant": "SIM01"}),
    ):
        metrics = evaluate(cohort, recipe, workers=1, **options).metrics()
        for target, figures in metrics["targets"].items():
            _row(f"{recipe}, {metrics['protocol']}, {target}", figures)


def planted(folder):
    """The simulated cohort's effects. Balanced accuracy and AUC."""
    _simulated(folder, shuffle=False)


def shuffled(folder):
    """The same signals under unrelated labels."""
    _simulated(folder, shuffle=True)


def _real(cohort, epochs):
    for recipe, count in epochs.items():
        path = Path(os.environ["RTSCREEN_DATA"], cohort)
        options = {"epochs": count, "protocol": "grouped", "workers": 1}
        (target,) = (
            compare(path, recipe, against="logistic", **options).metrics()["targets"].values()
        )
        for name, figures in target["models"].items():
            _row(name, figures)


def eegmat(folder):
    """Rest against arithmetic, in five folds of people."""
    _real("eegmat", {"fatigue": 50, "fatigue-robust": 30, "emotion-19": 10, "anxiety-small": 6})


def scm(folder):
    """The same for CustomCNN, on EEGMAT's 19 electrodes."""
    recipe = folder / "emotion-scm-19.toml"
    recipe.write_text(
        'base = "emotion-19"\nfeatures.arrangement = "scm"\nnetwork.kind = "custom-cnn"'
    )
    _real("eegmat", {recipe: 10})


def mumtaz(folder):
    """Mumtaz2016's patients against its controls, in five folds of people."""
    _real("mumtaz2016", {"fatigue": 50, "fatigue-robust": 30, "anxiety-small": 2})


if __name__ == "__main__":
    run_parts(planted, shuffled, eegmat, scm, mumtaz)
