"""Cross-validation of a prepared cohort, and the metrics of its out-of-fold scores."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np

from rtscreen.bundle.metrics import Challenge, Metrics, Spread
from rtscreen.errors import UserError
from rtscreen_offline.audit.confounds import Audit, audit
from rtscreen_offline.audit.raw_spectra import CohortSpectra, raw_spectra
from rtscreen_offline.crossval.fold_jobs import FoldJob, FoldResult, run_folds
from rtscreen_offline.crossval.protocols import Protocol, named_protocol, person, site_advice, trial
from rtscreen_offline.crossval.results import FORMAT, EvaluationSummary, TargetSummary
from rtscreen_offline.datasets.dataset import Dataset
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.datasets.notices import reader_notices
from rtscreen_offline.disk_cache import digest
from rtscreen_offline.fitting.model import Scores
from rtscreen_offline.parallel.jobs import LOCAL, Pool
from rtscreen_offline.recipes.grid import Grid, candidates
from rtscreen_offline.recipes.recipe import Recipe
from rtscreen_offline.stats.metrics import Scored, spread, summarise

Key = TypeVar("Key")

PREVALENCE = 0.1  # at which PPV and NPV are given, unless another is asked for
LEVELS = ("window", "window_provisional", "window_full_blocks", "participant", "participant_vote")


class Tested(NamedTuple):
    """The out-of-fold scores of one recording, under one seed."""

    recording: CachedRecording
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
    grouped: "Evaluation | None" = None  # the grouped protocol, run beside an optimistic one
    challenge: dict[str, Challenge] = field(default_factory=dict)  # by target, if it was run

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
        """The epoch whose weights were kept, in each fold."""
        return [result.epoch for result in self.results]

    @cached_property
    def key(self) -> str:
        """A hash that evaluations share if the jobs of their first seed are the same."""
        return digest(self.recipe.targets, [job.key() for job in self.jobs if job.seed == 0])

    @cached_property
    def tested(self) -> list[Tested]:
        return [row for pair in zip(self.jobs, self.results, strict=True) for row in _rows(*pair)]

    @cached_property
    def people(self) -> set[str]:
        """The people who were tested."""
        return {person(row.recording) for row in self.tested}

    @cached_property
    def _clusters(self) -> dict[tuple[str, str], int]:
        """Map each trial to what the bootstrap resamples: its person, or itself if there is one."""
        trials = sorted({trial(row.recording) for row in self.tested})
        numbers = np.unique_inverse([name for name, _ in trials])[1]
        return dict(zip(trials, numbers if len(self.people) > 1 else count(), strict=False))

    @cached_property
    def spectra(self) -> CohortSpectra:
        return raw_spectra(self.dataset.recordings, self.dataset.workers)

    @cached_property
    def audit(self) -> Audit:
        return audit(self.dataset, self.spectra, [target.name for target in self.recipe.targets])

    @cached_property
    def cautions(self) -> tuple[str, ...]:
        """The cohort's own, and what the readers had to say about its files."""
        return (*self.dataset.cohort.cautions, *reader_notices(self.dataset.recordings))

    @property
    def advice(self) -> tuple[str, ...]:
        return tuple(site_advice(self.protocol, [r.entry for r in self.dataset.recordings]))

    def unit(self, target: int) -> str:
        """Name what the `participant` levels count: trials for a state, and otherwise people."""
        return "trial" if self.recipe.targets[target].kind == "state" else "participant"

    def scored(self, level: str, target: int, rows: Sequence[Tested]) -> Scored:
        """Return a level's scores: each window's, or each person's mean or share of positives."""
        sizes = [len(row.recording) for row in rows]
        labels = np.array([row.recording.entry.labels[target] for row in rows])
        people = np.array([self._clusters[trial(row.recording)] for row in rows])
        column = "provisional" if level == "window_provisional" else "settled"
        scores = np.hstack([getattr(row.scores, column)[:, target] for row in rows])
        if level.startswith("window"):
            windows = Scored(labels.repeat(sizes), scores, people.repeat(sizes))
            full = np.hstack([row.scores.full for row in rows])
            return windows.where(full) if level == "window_full_blocks" else windows
        unit = trial if self.unit(target) == "trial" else person
        names = [repr((unit(row.recording), row.recording.entry.labels[target])) for row in rows]
        _, first, units = np.unique(names, return_index=True, return_inverse=True)
        if level == "participant_vote":
            scores = scores >= self.recipe.targets[target].threshold
        means = np.bincount(units.repeat(sizes), scores) / np.bincount(units, sizes)
        return Scored(labels[first], means, people[first])

    def repeats(self, level: str, target: int, rows: Sequence[Tested] = ()) -> list[Scored]:
        """Return the level's scores separately for each seed."""
        seeds = _group(rows or self.tested, lambda row: row.seed)
        return [self.scored(level, target, part) for part in seeds.values()]

    def threshold(self, level: str, target: int) -> float:
        return 0.5 if level == "participant_vote" else self.recipe.targets[target].threshold

    def metrics(self) -> dict[str, Any]:
        """Return `summary` as the dictionaries of metrics.json."""
        return msgspec.to_builtins(self.summary)

    @cached_property
    def summary(self) -> EvaluationSummary:
        """Every metric and the audit. It names no person and no file, so a bundle can carry it."""
        targets = {t.name: self._target(k) for k, t in enumerate(self.recipe.targets)}
        first, grid = next(iter(targets.values())), self.jobs[0].grid
        return EvaluationSummary(
            FORMAT,
            self.protocol.name,
            self.protocol.optimistic,
            len(self.seeds),
            self.prevalence,
            targets,
            self.epochs,
            self.audit,
            [grid[result.chosen] for result in self.results if grid],
            self.grouped.summary if self.grouped else None,
            self.challenge,
            **{level: first[level] for level in LEVELS},
        )

    def _target(self, target: int) -> TargetSummary:
        levels: dict[str, Metrics] = {}
        for level in LEVELS:
            alike = level.startswith("window_") and all(
                row.scores.full.all() and np.array_equal(*row.scores[:2]) for row in self.tested
            )
            levels[level] = levels["window"] if alike else self.level(level, target)
        parts = _group(self.tested, lambda row: row.recording.entry.condition)
        conditions = {
            condition: {name: self.level(name, target, rows) for name in ("window", "participant")}
            for condition, rows in parts.items()
            if 1 < len(parts) <= 10
        }
        return TargetSummary(self.unit(target), conditions, **levels)

    def level(self, level: str, target: int, rows: Sequence[Tested] = ()) -> Metrics:
        """Pool one level's scores over the folds, and average its metrics over the seeds."""
        rows, threshold = rows or self.tested, self.threshold(level, target)

        def over(key: Callable[[Tested], object]) -> dict[str, Spread]:
            parts = _group(rows, key).values()
            return spread([self.scored(level, target, part) for part in parts], threshold)

        by_trial = self.unit(target) == "trial"
        return msgspec.structs.replace(
            summarise(self.repeats(level, target, rows), threshold, self.prevalence),
            by_seed=over(lambda row: row.seed),
            by_fold=over(lambda row: (row.seed, row.fold)),
            by_person=over(lambda row: (row.seed, person(row.recording))) if by_trial else {},
        )


def _group(rows: Sequence[Tested], key: Callable[[Tested], Key]) -> dict[Key, list[Tested]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return groups


def _rows(job: FoldJob, result: FoldResult) -> Iterator[Tested]:
    end = 0
    for recording in job.fold.test:
        end += len(recording)
        scores = Scores(*(column[end - len(recording) : end] for column in result.scores))
        yield Tested(recording, job.seed, job.number, scores)


def plan_folds(
    dataset: Dataset,
    protocol: Protocol | None = None,
    grid: Grid | None = None,
    start: bytes | None = None,
) -> Evaluation:
    """Return an evaluation that has its jobs but no results yet. `complete` runs them."""
    recipe = dataset.recipe
    protocol = protocol or named_protocol(recipe.protocol)
    if problems := list(protocol.check([recording.entry for recording in dataset.recordings])):
        raise UserError(f"the cohort {dataset.cohort.name} cannot be used. {problems[0]}")
    options = candidates(recipe, grid or {})
    jobs = [
        FoldJob(recipe, fold, seed, number, grid=options, unit=protocol.unit, start=start)
        for seed in range(recipe.seeds)
        for number, fold in enumerate(protocol.split(dataset.recordings, seed))
    ]
    return Evaluation(dataset, protocol, jobs, ())


def keeping_weights(planned: Evaluation) -> Evaluation:
    """Have the first seed's folds save their weights, which `explain` reads."""
    return replace(planned, jobs=[replace(j, keep_weights=j.seed == 0) for j in planned.jobs])


def complete(planned: Sequence[Evaluation], pool: Pool) -> list[Evaluation]:
    """Run the folds of all the evaluations in one queue, so that no core waits between them."""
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
    """Run the recipe's protocol and seeds. Each fold may `start` from a bundle's weights."""
    return complete([keeping_weights(plan_folds(dataset, protocol, grid, start))], pool)[0]
