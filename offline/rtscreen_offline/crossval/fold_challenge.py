"""Challenges each fold's own model on the people whom that fold held out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from rtscreen.bundle.metrics import Challenge
from rtscreen.user_dirs import cache_folder
from rtscreen.values import Array
from rtscreen_models.baselines.user_module import ImportedSettings
from rtscreen_offline.crossval.evaluation import Evaluation
from rtscreen_offline.crossval.fold_jobs import kept_weights
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.disk_cache import keep, kept
from rtscreen_offline.equipment.excerpts import Excerpts
from rtscreen_offline.equipment.moves import challenges, rescored
from rtscreen_offline.fitting.model import restore
from rtscreen_offline.parallel.jobs import Pool, run_jobs
from rtscreen_offline.recipes.recipe import Recipe


def challenged(evaluation: Evaluation, pool: Pool) -> Evaluation:
    """Add the challenge of the first seed's folds, which must have kept their weights."""
    if (evaluation := with_earlier_challenge(evaluation)).challenge:
        return evaluation
    recipe = evaluation.recipe
    tested = [row for row in evaluation.tested if row.seed == 0]
    fold_of = {id(row.recording): row.fold for row in tested}
    excerpts = Excerpts(recipe).of([row.recording for row in tested], pool.workers)
    parts, jobs = [], []
    for job, result in zip(evaluation.jobs, evaluation.results, strict=True):
        part = [e for e in excerpts if (0, fold_of[id(e.source)]) == (job.seed, job.number)]
        if part:
            parts.append(part)
            model = job.recipe_for(result.chosen), kept_weights(job)
            jobs.append(partial(_scores, *model, [excerpt.recording for excerpt in part]))
    network, torch = recipe.network, evaluation.jobs[0].uses_torch
    if not torch or (isinstance(network, ImportedSettings) and network.in_main):
        pool = Pool(workers=1, torch=torch)
    scored = zip(parts, run_jobs(jobs, "Rescoring", pool=pool._replace(small=True)), strict=True)
    results = challenges([row for pair in scored for row in rescored(*pair)], recipe)
    keep(_file(evaluation), msgspec.json.encode(results))
    return replace(evaluation, challenge=results)


def with_earlier_challenge(evaluation: Evaluation) -> Evaluation:
    """Add the challenge if these folds have had one, so that a rewritten report keeps it."""
    if evaluation.challenge or (content := kept(_file(evaluation))) is None:
        return evaluation
    return replace(evaluation, challenge=msgspec.json.decode(content, type=dict[str, Challenge]))


def _file(evaluation: Evaluation) -> Path:
    return cache_folder("folds") / f"{evaluation.key}.challenge"


def _scores(recipe: Recipe, weights: bytes, recordings: Sequence[CachedRecording]) -> Array:
    return restore(recipe, recordings[0].info.shapes, weights).predict(recordings).settled
