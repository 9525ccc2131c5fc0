"""Fits and scores each fold as one job. Finished folds are cached, so that a run can resume."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import safetensors.numpy

from rtscreen.derived import note_sources
from rtscreen.errors import UserError
from rtscreen.user_dirs import cache_folder
from rtscreen_models.baselines.user_module import ImportedSettings
from rtscreen_models.settings import CovarianceSettings
from rtscreen_offline.crossval.protocols import Fold, Unit, holding_out, person, stratified_split
from rtscreen_offline.disk_cache import code_key, digest, keep, kept
from rtscreen_offline.fitting.model import Model, Scores, fit
from rtscreen_offline.fitting.recordings import window_labels
from rtscreen_offline.parallel.job_context import gpu_count, tick
from rtscreen_offline.parallel.jobs import Pool, finishing
from rtscreen_offline.recipes.grid import Changes, changed
from rtscreen_offline.recipes.recipe import Recipe
from rtscreen_offline.stats.metrics import Scored, weighted

INNER_FOLDS = 3
FEW_FOLDS = 25  # of the covariance model: they end sooner than other processes would start
FEW_WINDOWS = (
    3000  # times epochs, in a fold: this process tries such a fold before it starts others
)


class FoldResult(NamedTuple):
    scores: Scores  # of the test recordings
    epoch: int = 0  # the one kept
    losses: Sequence[float] = ()  # by epoch
    validation: Sequence[float] = ()  # balanced accuracy, by epoch
    validation_losses: Sequence[float] = ()
    chosen: int = 0  # which of the grid's candidates
    weights: bytes = b""  # safetensors; they go to the disk, and do not stay in memory


@dataclass(frozen=True)
class FoldJob:
    recipe: Recipe
    fold: Fold
    seed: int
    number: int = 0  # among the folds of its seed
    grid: tuple[Changes, ...] = ()
    unit: Unit = person  # what the grid's inner folds keep whole
    start: bytes | None = None  # weights to begin from
    keep_weights: bool = False

    @property
    def steps(self) -> int:
        return self.recipe.fitting.epochs * (1 + INNER_FOLDS * len(self.grid))

    @property
    def uses_torch(self) -> bool:
        return self.recipe.network.uses_torch

    def key(self) -> str:
        """Hashes all that decides the result."""
        network = self.recipe.network
        return digest(
            code_key(torch=self.uses_torch),
            self.uses_torch and gpu_count() > 0,
            (self.recipe.fitting, network, self.grid, self.seed),
            network.sources() if isinstance(network, ImportedSettings) else None,
            hashlib.sha256(self.start or b"").digest(),
            [[(r.key, r.entry.labels, self.unit(r)) for r in part] for part in self.fold],
        )

    def recipe_for(self, chosen: int) -> Recipe:
        return changed(self.recipe, self.grid[chosen]) if self.grid else self.recipe

    def __call__(self) -> FoldResult:
        chosen = self._search() if self.grid else 0
        model = self._fit(self.recipe_for(chosen), self.fold)
        weights = model.weights() if self.keep_weights else b""
        return FoldResult(model.predict(self.fold.test), *model.history(), chosen, weights)

    def _fit(self, recipe: Recipe, fold: Fold) -> Model:
        data = recipe, fold.train, fold.validation, self.seed
        return fit(*data, start=self.start, on_epoch=tick)

    def _search(self) -> int:
        """Picks the candidate with the best AUC over inner folds, which hold no test data."""
        known = self.fold.train + self.fold.validation
        parts = stratified_split(known, self.unit, self.seed, INNER_FOLDS)
        inner = [holding_out(known, part, self.unit, self.seed) for part in parts]
        labels = np.vstack([window_labels(part) for part in parts])
        nobody, merits = np.zeros(len(labels), int), []
        for recipe in map(self.recipe_for, range(len(self.grid))):
            scores = np.vstack([self._fit(recipe, f).predict(f.test).settled for f in inner])
            scored = (Scored(*pair, nobody) for pair in zip(labels.T, scores.T, strict=True))
            aucs = [weighted(each, np.ones((1, 1)), 0.5)["auc"] for each in scored]
            merits.append(np.nansum(aucs) if np.isfinite(scores).all() else -1)
        return int(np.argmax(merits))


def kept_weights(job: FoldJob) -> bytes:
    """Returns the weights of a job with `keep_weights` that `run_folds` has run."""
    return _read(cache_folder("folds") / f"{job.key()}.weights")


def run_folds(jobs: Sequence[FoldJob], pool: Pool, what: str = "Folds") -> list[FoldResult]:
    """Runs only the folds that no earlier run has finished."""
    files = [cache_folder("folds") / f"{job.key()}.scores" for job in jobs]
    due: dict[Path, FoldJob] = {}
    for job, file in zip(jobs, files, strict=True):
        if not kept(file) or (job.keep_weights and not kept(file.with_suffix(".weights"))):
            due[file] = replace(
                job, keep_weights=due.get(file, job).keep_weights or job.keep_weights
            )
    networks = (job.recipe.network for job in jobs)
    if any(isinstance(network, ImportedSettings) and network.in_main for network in networks):
        pool = Pool(workers=1)
    linear = (isinstance(job.recipe.network, CovarianceSettings) for job in due.values())
    if all(linear) and len(due) <= FEW_FOLDS and not pool.scheduler:
        pool = Pool(pool.workers or 1)
    small = all(sum(map(len, job.fold.train)) * job.steps <= FEW_WINDOWS for job in due.values())
    pool = pool._replace(torch=any(job.uses_torch for job in due.values()), small=small)
    steps, order = max(job.steps for job in jobs), list(due)
    for number, result in finishing(list(due.values()), what, steps, pool):
        file = order[number]
        note_sources(file, (r.key for part in due[file].fold for r in part))
        if due[file].keep_weights:
            keep(file.with_suffix(".weights"), result.weights)
        history = np.frombuffer(msgspec.msgpack.encode(result[1:-1]), np.uint8)
        arrays = {name: np.ascontiguousarray(v) for name, v in result.scores._asdict().items()}
        keep(file, safetensors.numpy.save(arrays | {"history": history}))
    return [_load(file) for file in files]


def _read(file: Path) -> bytes:
    if (content := kept(file)) is None:
        raise UserError(f"{file} was changed during the run. Run the command again.")
    return content


def _load(file: Path) -> FoldResult:
    arrays = safetensors.numpy.load(_read(file))
    history = msgspec.msgpack.decode(arrays.pop("history").tobytes())
    return FoldResult(Scores(**arrays), *history)
