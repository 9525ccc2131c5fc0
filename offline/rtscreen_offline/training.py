"""From a cohort to a bundle."""

import statistics
from functools import partial
from pathlib import Path

from rtscreen.bundle.archive import Bundle, write_bundle
from rtscreen.bundle.manifest import Card, Setup
from rtscreen.errors import UserError
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen_offline.dataset import Dataset
from rtscreen_offline.fit import fit
from rtscreen_offline.jobs import run_jobs
from rtscreen_offline.packing import pack
from rtscreen_offline.recipe import Recipe, load_recipe
from rtscreen_offline.study import evaluate


def train(
    cohort: str | Path,
    recipe: str | Path | Recipe,
    out: str | Path,
    *,
    epochs: int | None = None,
    setup: str | None = None,
    overrides: Overrides = NO_OVERRIDES,
) -> Bundle:
    """Cross-validate, fit on everybody for the folds' median number of epochs, and export."""
    out = Path(out)
    if out.exists():
        raise UserError(f"{out} exists already. Delete it, or give another --out.")
    evaluation = evaluate(cohort, recipe, epochs=epochs, overrides=overrides)
    dataset = evaluation.dataset
    kept = statistics.median_low(result.epoch for result in evaluation.results)
    job = partial(fit, load_recipe(evaluation.recipe, kept), dataset.takes, (), 0)
    (fitted,) = run_jobs([job], "Final fit")
    card = Card(
        dataset.cohort.credit,
        len({take.entry.participant for take in dataset.takes}),
        "five stratified folds of people",
        evaluation.metrics(),
        dataset.cohort.cautions,
    )
    setups = _setups(dataset, setup or dataset.cohort.name)
    bundle = pack(
        fitted.network, evaluation.recipe, card, setups, simulated=dataset.cohort.simulated
    )
    write_bundle(out, bundle)
    return bundle


def _setups(dataset: Dataset, name: str) -> list[Setup]:
    """The cohort's set-up; none if its people were recorded in different ways."""
    cohort = dataset.cohort
    found = {
        Setup(
            name,
            f.layout.sfreq,
            f.electrodes,
            f.layout.device or cohort.device,
            f.layout.reference,
            cohort.condition,
        )
        for f in (take.facts for take in dataset.takes)
    }
    return list(found) if len(found) == 1 else []
