"""From a cohort to a bundle."""

import statistics
from functools import partial
from pathlib import Path
from typing import Unpack

from msgspec import to_builtins
from msgspec.structs import replace

from rtscreen.bundle.archive import Bundle, read_bundle, refuse_existing, write_bundle
from rtscreen.bundle.card import setup_key
from rtscreen.bundle.manifest import Card
from rtscreen.bundle.person import seal
from rtscreen.errors import UserError
from rtscreen_offline.api.options import OptionKeywords, Options
from rtscreen_offline.bundling.calibrate import check_sensitivity
from rtscreen_offline.bundling.pack import pack, refuse_unexportable, unpack
from rtscreen_offline.bundling.setup_validation import validate_setup
from rtscreen_offline.crossval.evaluation import cross_validate
from rtscreen_offline.crossval.fold_challenge import challenged
from rtscreen_offline.crossval.protocols import named_protocol, person
from rtscreen_offline.crossval.reading_ahead import reading_ahead
from rtscreen_offline.crossval.yardstick import beside_covariance
from rtscreen_offline.datasets.montage import on_electrodes
from rtscreen_offline.datasets.notices import reader_notices
from rtscreen_offline.datasets.provenance import (
    fingerprints,
    provenance_cautions,
    unseen,
    with_fingerprints,
)
from rtscreen_offline.datasets.study_memory import remember_bundle, untrained
from rtscreen_offline.fitting.model import fit
from rtscreen_offline.importing import many_imports
from rtscreen_offline.parallel.job_context import tick
from rtscreen_offline.parallel.jobs import run_jobs
from rtscreen_offline.progress import say
from rtscreen_offline.recipes.recipe import Recipe


def train(
    cohort: str | Path,
    recipe: str | Path | Recipe | None,
    out: str | Path,
    *,
    start: str | Path | None = None,
    trust: str | None = None,
    setup: str | None = None,
    sensitivity: float | None = None,
    **options: Unpack[OptionKeywords],
) -> Bundle:
    """Cross-validate, fit on everybody for the folds' median number of epochs, calibrate, export.

    `start` is a bundle to fine-tune. With `participant` the bundle runs for that person only.
    See `Options` for the rest.
    """
    chosen, origin = Options(**options), None if start is None else read_bundle(start)
    refuse_existing(Path(out))
    check_sensitivity(sensitivity)
    if chosen.test or chosen.grid:
        raise UserError(
            "--test and --grid are for `evaluate`. Train with one recipe on one cohort."
        )
    personal = chosen.participant is not None
    origin = origin and with_fingerprints(origin, different_people=chosen.different_people)
    (dataset,) = chosen.datasets(cohort, _recipe(chosen, recipe, origin, trust))
    seen: list[str] = []
    if origin:  # a fold that starts from a model cannot be tested on what that model has seen
        dataset, seen = unseen(
            dataset, origin, at_least=1 if personal else 2, whole_people=not personal
        )
        if not personal:
            dataset, seen = untrained(dataset, origin, seen, at_least=2)
    weights = origin and origin.weights
    with reading_ahead(dataset):
        evaluation = cross_validate(dataset, start=weights, pool=chosen.pool)
    evaluation = challenged(evaluation, chosen.pool)
    for notice in reader_notices(dataset.recordings):  # they name files, which the card must not
        say(f"Caution: {notice}")
    for advice in evaluation.advice:
        say(advice)
    recipe, epochs = dataset.recipe, statistics.median_low(evaluation.epochs)
    pool = chosen.pool._replace(torch=recipe.network.uses_torch)
    data = recipe, dataset.recordings, (), 0
    final = partial(fit, *data, start=weights, stop_after=epochs or None, on_epoch=tick)
    (fitted,) = run_jobs([final], "Final fit", max(1, epochs), pool)

    held_out = [(row.recording, row.scores.settled) for row in evaluation.tested if row.seed == 0]
    validation = validate_setup(
        setup or dataset.cohort.name,
        dataset,
        [] if personal else held_out,
        sensitivity,
        audit=evaluation.audit,
        challenge=evaluation.challenge,
        without_verdicts=personal or any(target.kind == "state" for target in recipe.targets),
    )
    cautions = [*dataset.cohort.cautions, *evaluation.audit.findings, *validation.shortfalls]
    if count := dataset.unfit:  # the card names nobody
        cautions.append(
            f"Recordings that could not be used: {count}. `rtscreen evaluate` lists them."
        )
    credit = dataset.cohort.credit
    if origin:
        credit += f" Fine-tuned from a model of: {origin.manifest.card.data}"
        cautions += provenance_cautions(origin, seen)
    card = Card(
        credit,
        len(evaluation.people),
        evaluation.protocol.description,
        evaluation.metrics() | {setup_key(): to_builtins(validation.results)},
        tuple(cautions),
        beside_covariance=beside_covariance(evaluation, chosen.pool),
    )
    simulated = dataset.cohort.simulated or bool(origin and origin.manifest.simulated)
    setups = [validation.setup] if validation.setup else []
    with many_imports():  # of the ONNX exporter
        bundle = pack(fitted, recipe, card, setups, simulated=simulated)
    sealed = seal(person(dataset.recordings[0])) if chosen.participant else None
    complete = origin is None or origin.manifest.fingerprinted
    bundle = bundle._replace(
        manifest=replace(bundle.manifest, person=sealed, fingerprinted=complete),
        fingerprints=fingerprints(dataset.recordings, origin.fingerprints if origin else b""),
    )
    write_bundle(Path(out), bundle)
    remember_bundle(Path(out), bundle, dataset, origin, trained=True)
    return bundle


def _recipe(
    chosen: Options, given: str | Path | Recipe | None, origin: Bundle | None, trust: str | None
) -> Recipe:
    """Choose the recipe, with a protocol that holds out new people, or one person's new trials."""
    inherited = origin and unpack(origin, trust)[0]
    if (named := given or inherited) is None:
        raise UserError("give a recipe with --recipe, or a bundle to fine-tune with --from.")
    recipe = chosen.recipe(named)
    refuse_unexportable(recipe)
    if inherited and recipe.montage != "fixed":
        recipe = on_electrodes(recipe, inherited.graph.names)
    parts = ("graph", "features", "network")
    if inherited and any(getattr(recipe, part) != getattr(inherited, part) for part in parts):
        raise UserError("with --from, a recipe may change only the fitting. Leave --recipe out.")
    if inherited and len(recipe.targets) != len(inherited.targets):
        raise UserError(
            f"with --from, give as many targets as the bundle has: {len(inherited.targets)}."
        )
    if chosen.participant is not None:
        return replace(recipe, protocol="trials")
    if named_protocol(recipe.protocol).unit is person:
        return recipe
    if chosen.protocol:
        raise UserError(
            f"--protocol {chosen.protocol} says nothing about a new person. For one person's own "
            "model give --participant; otherwise choose cyclic, grouped or loso."
        )
    return replace(recipe, protocol="grouped")
