"""Cross-validation of a prepared cohort, and what its out-of-fold scores come to."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import msgspec
import numpy as np

from rtscreen.errors import UserError
from rtscreen_offline.audit.confounds import Audit, audit
from rtscreen_offline.audit.raw_spectra import CohortSpectra, raw_spectra
from rtscreen_offline.crossval.fold_jobs import FoldJob, FoldResult, run_folds
from rtscreen_offline.crossval.protocols import Protocol, named_protocol, person, trial
from rtscreen_offline.datasets.dataset import Dataset
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.disk_cache import digest
from rtscreen_offline.fitting.predict import Scores
from rtscreen_offline.parallel.jobs import LOCAL, Pool
from rtscreen_offline.recipes.grid import Grid, candidates
from rtscreen_offline.recipes.recipe import Recipe
from rtscreen_offline.stats.metrics import Scored, spread, summarise

FORMAT = 1  # of metrics.json
PREVALENCE = 0.1  # at which PPV and NPV are given, unless another is asked for
LEVELS = ("window", "window_provisional", "window_full_blocks", "participant", "participant_vote")


class Tested(NamedTuple):
    """A take's out-of-fold scores."""

    take: CachedRecording
    seed: int
    fold: int
    scores: Scores


@dataclass(frozen=True)
class Evaluation:
    dataset: Dataset
    protocol: Protocol
    jobs: Sequence[FoldJob]  # seed after seed
    results: Sequence[FoldResult]
    prevalence: float = PREVALENCE
    grouped: "Evaluation | None" = None  # beside an optimistic protocol's figures

    def __repr__(self) -> str:
        return f"<Evaluation of {self.recipe.name} on {self.dataset.cohort.name}>"

    @property
    def recipe(self) -> Recipe:
        return self.dataset.recipe

    @property
    def seeds(self) -> list[int]:
        return sorted({job.seed for job in self.jobs})

    @property
    def epochs(self) -> list[int]:
        """The one kept in each fold."""
        return [result.epoch for result in self.results]

    @cached_property
    def key(self) -> str:
        """The same for evaluations whose first seed is the same."""
        return digest(self.recipe.targets, [job.key() for job in self.jobs if job.seed == 0])

    @cached_property
    def tested(self) -> list[Tested]:
        return [row for pair in zip(self.jobs, self.results, strict=True) for row in _rows(*pair)]

    @cached_property
    def people(self) -> set[str]:
        """Those who were tested."""
        return {person(row.take) for row in self.tested}

    @cached_property
    def _clusters(self) -> dict[tuple[str, str], int]:
        """What intervals resample, numbered, by trial: people or, of one person, the trials."""
        trials = sorted({trial(row.take) for row in self.tested})
        numbers = np.unique_inverse([name for name, _ in trials])[1]
        return dict(zip(trials, numbers if len(self.people) > 1 else count(), strict=False))

    @cached_property
    def spectra(self) -> CohortSpectra:
        return raw_spectra(self.dataset.takes)

    @cached_property
    def audit(self) -> Audit:
        return audit(self.dataset, self.spectra, [target.name for target in self.recipe.targets])

    def unit(self, target: int) -> str:
        """What the `participant` levels count. A state changes within a person."""
        return "trial" if self.recipe.targets[target].kind == "state" else "participant"

    def scored(self, level: str, target: int, rows: Sequence[Tested]) -> Scored:
        """One of LEVELS: each window, or each person's mean score or share of positive windows."""
        sizes = [len(row.take) for row in rows]
        labels = np.array([row.take.entry.labels[target] for row in rows])
        people = np.array([self._clusters[trial(row.take)] for row in rows])
        column = "provisional" if level == "window_provisional" else "settled"
        scores = np.hstack([getattr(row.scores, column)[:, target] for row in rows])
        if level.startswith("window"):
            windows = Scored(labels.repeat(sizes), scores, people.repeat(sizes))
            full = np.hstack([row.scores.full for row in rows])
            return windows.where(full) if level == "window_full_blocks" else windows
        unit = trial if self.unit(target) == "trial" else person
        names = [repr((unit(row.take), row.take.entry.labels[target])) for row in rows]
        _, first, units = np.unique(names, return_index=True, return_inverse=True)
        if level == "participant_vote":
            scores = scores >= self.recipe.targets[target].threshold
        means = np.bincount(units.repeat(sizes), scores) / np.bincount(units, sizes)
        return Scored(labels[first], means, people[first])

    def repeats(self, level: str, target: int, rows: Sequence[Tested] = ()) -> list[Scored]:
        """One to a seed."""
        return [self.scored(level, target, part) for part in _parts(rows or self.tested, _seed)]

    def threshold(self, level: str, target: int) -> float:
        return 0.5 if level == "participant_vote" else self.recipe.targets[target].threshold

    def metrics(self) -> dict[str, Any]:
        """The content of metrics.json, less the files left out: it names no person and no file."""
        return dict(self._metrics)

    @cached_property
    def _metrics(self) -> dict[str, Any]:
        targets = {t.name: self._target(k) for k, t in enumerate(self.recipe.targets)}
        first = next(iter(targets.values()))
        metrics = {
            "format": FORMAT,
            "protocol": self.protocol.name,
            "optimistic": self.protocol.optimistic,
            "seeds": len(self.seeds),
            "prevalence": self.prevalence,
            **{level: first[level] for level in LEVELS},
            "targets": targets,
            "epochs": self.epochs,
            "audit": msgspec.to_builtins(self.audit._asdict() | {"findings": self.audit.findings}),
        }
        if grid := self.jobs[0].grid:
            metrics["chosen"] = [grid[result.chosen] for result in self.results]
        if self.grouped:
            metrics["grouped"] = self.grouped.metrics()
        return metrics

    def _target(self, target: int) -> dict[str, Any]:
        found: dict[str, Any] = {"unit": self.unit(target)}
        for level in LEVELS:
            alike = level.startswith("window_") and all(
                row.scores.full.all() and np.array_equal(*row.scores[:2]) for row in self.tested
            )
            found[level] = found["window"] if alike else self.level(level, target)
        conditions = _parts(self.tested, lambda row: row.take.entry.condition)
        if 1 < len(conditions) <= 10:
            found["conditions"] = {
                rows[0].take.entry.condition: {
                    level: self.level(level, target, rows) for level in ("window", "participant")
                }
                for rows in conditions
            }
        return found

    def level(self, level: str, target: int, rows: Sequence[Tested] = ()) -> dict[str, Any]:
        """Figures pooled over the folds and averaged over the seeds, and how they spread."""
        rows, threshold = rows or self.tested, self.threshold(level, target)
        found = summarise(self.repeats(level, target, rows), threshold, self.prevalence)
        divisions = {"by_seed": _seed, "by_fold": _fold}
        if self.unit(target) == "trial":
            divisions["by_person"] = _person
        for name, key in divisions.items():
            parts = [self.scored(level, target, part) for part in _parts(rows, key)]
            found[name] = spread(parts, threshold)
        return found


def _seed(row: Tested) -> object:
    return row.seed


def _fold(row: Tested) -> object:
    return row.seed, row.fold


def _person(row: Tested) -> object:
    return row.seed, person(row.take)


def _parts(rows: Sequence[Tested], key: Callable[[Tested], object]) -> list[list[Tested]]:
    parts: dict[object, list[Tested]] = {}
    for row in rows:
        parts.setdefault(key(row), []).append(row)
    return list(parts.values())


def _rows(job: FoldJob, result: FoldResult) -> Iterator[Tested]:
    end = 0
    for take in job.fold.test:
        end += len(take)
        own = Scores(*(column[end - len(take) : end] for column in result.scores))
        yield Tested(take, job.seed, job.number, own)


def plan_folds(
    dataset: Dataset,
    protocol: Protocol | None = None,
    grid: Grid | None = None,
    start: bytes | None = None,
) -> Evaluation:
    """An evaluation that has its jobs, and no results until `complete` has run them."""
    recipe = dataset.recipe
    protocol = protocol or named_protocol(recipe.protocol)
    if problems := list(protocol.check([take.entry for take in dataset.takes])):
        raise UserError(f"the cohort {dataset.cohort.name} cannot be used. {problems[0]}")
    options = candidates(recipe, grid or {})
    jobs = [
        FoldJob(recipe, fold, seed, number, None, options, protocol.unit, start)
        for seed in range(recipe.seeds)
        for number, fold in enumerate(protocol.split(dataset.takes, seed))
    ]
    return Evaluation(dataset, protocol, jobs, ())


def keeping_weights(planned: Evaluation) -> Evaluation:
    """Those of the first seed, which `explain` reads."""
    return replace(planned, jobs=[replace(j, keep_weights=j.seed == 0) for j in planned.jobs])


def complete(planned: Sequence[Evaluation], pool: Pool) -> list[Evaluation]:
    """Runs the folds of all together, so that no core waits between one and the next."""
    results = iter(run_folds([job for each in planned for job in each.jobs], pool))
    done = [replace(each, results=[next(results) for _ in each.jobs]) for each in planned]
    for each in done:
        if not all(np.isfinite(result.scores.settled).all() for result in each.results):
            raise UserError(
                f"training {each.recipe.name} diverged: some scores are not numbers. "
                "Lower fitting.learning_rate, or set fitting.max_gradient."
            )
    return done


def cross_validate(
    dataset: Dataset,
    *,
    protocol: Protocol | None = None,
    grid: Grid | None = None,
    start: bytes | None = None,
    pool: Pool = LOCAL,
) -> Evaluation:
    """By the recipe's protocol and seeds. Each fold may `start` from a bundle's weights."""
    return complete([keeping_weights(plan_folds(dataset, protocol, grid, start))], pool)[0]
