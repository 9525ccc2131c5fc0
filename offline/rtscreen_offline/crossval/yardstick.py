"""The covariance model on another model's folds, so that nobody ships a model that it beats."""

from dataclasses import replace

import msgspec

from rtscreen.errors import UserError
from rtscreen_models.settings import CovarianceSettings
from rtscreen_offline.crossval.evaluation import Evaluation, complete
from rtscreen_offline.crossval.fold_jobs import FoldJob
from rtscreen_offline.crossval.protocols import Fold
from rtscreen_offline.datasets.feature_cache import Cache
from rtscreen_offline.datasets.montage import fit_montage
from rtscreen_offline.forks import cached_ahead
from rtscreen_offline.parallel.jobs import Pool
from rtscreen_offline.recipes.recipe import load_recipe
from rtscreen_offline.stats.metrics import summarise


def beside_covariance(evaluation: Evaluation, pool: Pool) -> str:
    """Say how the covariance model does on the same folds. Nothing, if it is the one evaluated."""
    if isinstance(evaluation.recipe.network, CovarianceSettings):
        return ""
    try:
        linear = _on_same_folds(evaluation, pool)
    except UserError as error:  # the other model is still worth its bundle
        return f"It could not be run on this cohort: {error}"
    tested = {row.recording.entry for row in linear.tested}
    sentences = [f"On the same folds, with {len(linear.recipe.graph.names)} electrodes."]
    for place, target in enumerate(evaluation.recipe.targets):
        aucs = []
        for each in (linear, evaluation):
            rows = [row for row in each.tested if row.recording.entry in tested]
            repeats = each.repeats("participant", place, rows)
            aucs.append(summarise(repeats, target.threshold, each.prevalence).auc)
        theirs, ours = aucs
        if theirs is None or ours is None:
            continue
        sentences.append(f"{target.name}: AUC {theirs:.2f}, against this model's {ours:.2f}.")
        if round(theirs, 2) > round(ours, 2):
            sentences.append("The linear model wins: consider --recipe covariance instead.")
            if any(c.confounded and c.target == target.name for c in evaluation.audit.checks):
                sentences.append("It may be seeing the confounds in the cautions, though.")
    return " ".join(sentences)


def _on_same_folds(evaluation: Evaluation, pool: Pool) -> Evaluation:
    entries = [recording.entry for recording in evaluation.dataset.recordings]
    recipe = msgspec.structs.replace(load_recipe("covariance"), targets=evaluation.recipe.targets)
    recipe, _ = fit_montage(recipe, entries)
    cache = Cache(recipe)
    ready = cached_ahead(entries, cache.recording, lambda e: e.file, "Covariances", pool.workers)
    cached = {entry: cache.recording(entry) for entry in ready}
    jobs = []
    for job in evaluation.jobs:
        parts = ([cached[recording.entry] for recording in part] for part in job.fold)
        fold = Fold(*(tuple(filter(len, part)) for part in parts))
        if fold.train and fold.test:
            jobs.append(FoldJob(recipe, fold, job.seed, job.number))
    if not jobs:
        raise UserError("too many of its electrodes are bad.")
    dataset = replace(evaluation.dataset, recipe=recipe, recordings=(*cached.values(),))
    return complete([Evaluation(dataset, evaluation.protocol, jobs, ())], pool)[0]
