"""The options that the cross-validating commands share, and the datasets and folds they select."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import TypedDict

import msgspec

from rtscreen.errors import UserError
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.participants import confusable, same_person
from rtscreen_offline.api.variants import chosen_recipe
from rtscreen_offline.cohorts import load_cohort
from rtscreen_offline.crossval.evaluation import PREVALENCE, Evaluation, plan_folds
from rtscreen_offline.crossval.protocols import named_protocol, person, transfer
from rtscreen_offline.datasets.dataset import Dataset, prepare
from rtscreen_offline.datasets.duplicates import duplicate_pairs
from rtscreen_offline.datasets.montage import fit_montage
from rtscreen_offline.parallel.jobs import Pool
from rtscreen_offline.recipes.grid import Grid, candidates
from rtscreen_offline.recipes.recipe import Recipe
from rtscreen_offline.recipes.targets import parse_targets

MAX_SEEDS = 100


class OptionKeywords(TypedDict, total=False):
    """The keywords that `evaluate` and its kin pass on to `Options`."""

    target: Sequence[str]
    network: str | None
    protocol: str | None
    seeds: int | None
    epochs: int | None
    grid: Grid | None
    test: str | Path | None
    different_people: bool
    participant: str | None
    visit: str | None
    condition: str | None
    label: Sequence[str]
    prevalence: float
    workers: int | None
    scheduler: str | None
    overrides: Overrides


@dataclass(frozen=True, kw_only=True)
class Options:
    """Each is the command-line option of the same name. None leaves it to the recipe."""

    target: Sequence[str] = ()
    network: str | None = None
    protocol: str | None = None
    seeds: int | None = None
    epochs: int | None = None
    grid: Grid | None = None
    test: str | Path | None = None
    different_people: bool = False
    participant: str | None = None
    visit: str | None = None
    condition: str | None = None
    label: Sequence[str] = ()
    prevalence: float = PREVALENCE
    workers: int | None = None
    scheduler: str | None = None
    overrides: Overrides = NO_OVERRIDES

    def __post_init__(self) -> None:
        if self.seeds is not None and not 1 <= self.seeds <= MAX_SEEDS:
            raise UserError(f"--seeds is how many to run, from 1 to {MAX_SEEDS}.")
        if self.workers is not None and self.workers < 1:
            raise UserError("--workers must be at least 1.")
        if not 0 < self.prevalence < 1:
            raise UserError("--prevalence is a share between 0 and 1, such as 0.1 for 10%.")
        if self.test and self.protocol not in (None, "transfer"):
            raise UserError("--test is a protocol of its own. Leave --protocol out.")
        if self.protocol == "transfer" and not self.test:
            raise UserError("name the cohort to test on with --test.")

    @property
    def pool(self) -> Pool:
        return Pool(self.workers, self.scheduler)

    def recipe(self, recipe: str | Path | Recipe) -> Recipe:
        recipe = chosen_recipe(recipe, self.network, self.epochs)
        if targets := parse_targets(self.target, recipe.targets):
            recipe = msgspec.structs.replace(recipe, targets=targets)
            if recipe.protocol == "trials" and all(each.kind == "trait" for each in targets):
                recipe = msgspec.structs.replace(recipe, protocol="grouped")  # a trait is constant
        protocol = named_protocol((None if self.test else self.protocol) or recipe.protocol).name
        candidates(recipe, self.grid or {})  # a mistake in it should not wait for the features
        return msgspec.structs.replace(recipe, protocol=protocol, seeds=self.seeds or recipe.seeds)

    def datasets(self, cohort: str | Path, recipe: Recipe) -> list[Dataset]:
        """Prepare the cohort, followed by the `--test` cohort if there is one."""
        targets = tuple(target.name for target in recipe.targets)
        load = partial(
            load_cohort,
            targets=targets,
            overrides=self.overrides,
            participant=self.participant,
            visit=self.visit,
            condition=self.condition,
            label=tuple(self.label),
            chosen=bool(self.target),
        )
        if self.test:
            first, second = load(cohort), load(self.test)
            recipe, cautions = fit_montage(recipe, first.entries, second.entries)
            first = replace(first, cautions=(*first.cautions, *cautions))
            return [prepare(each, recipe, workers=self.workers) for each in (first, second)]
        return [prepare(load(cohort), recipe, named_protocol(recipe.protocol).check, self.workers)]

    def plan(self, datasets: list[Dataset]) -> Evaluation:
        if self.test:
            joined, tested = _joined(*datasets, different_people=self.different_people)
            planned = plan_folds(joined, transfer(tested), self.grid)
        else:
            planned = plan_folds(datasets[0], grid=self.grid)
        return replace(planned, prevalence=self.prevalence)

    def command(
        self, name: str, cohort: str | Path, recipe: str | Path | Recipe, *more: str
    ) -> str:
        """Return the command line that gives the same results."""
        named = recipe.name if isinstance(recipe, Recipe) else str(recipe)
        words = ("rtscreen", name, str(cohort), "--recipe", named, *more, *self._words())
        return shlex.join((*words, "--out", "results"))

    def _words(self) -> Iterator[str]:
        values = vars(self) | msgspec.structs.asdict(self.overrides)
        for name, value in values.items():
            flag = f"--{name.replace('_', '-')}"
            if not value or name in ("overrides", "workers", "scheduler"):
                continue
            if name == "grid":
                for setting, tried in value.items():
                    yield from (flag, f"{setting}={msgspec.json.encode(tried).decode()[1:-1]}")
            elif name in ("label", "target"):
                texts = [value] if isinstance(value, str) else value
                yield from (word for text in texts for word in (flag, text))
            elif value is True:
                yield flag
            elif (name, value) != ("prevalence", PREVALENCE):
                yield from (flag, ",".join(value) if isinstance(value, tuple) else str(value))


def _joined(training: Dataset, tested: Dataset, *, different_people: bool) -> tuple[Dataset, int]:
    """Join two cohorts. Also return how many recordings, at the end, belong to the second."""
    names = [[target.name for target in each.recipe.targets] for each in (training, tested)]
    if names[0] != names[1]:
        raise UserError(f"the cohorts label different things: {names[0]} and {names[1]}.")
    people = ({*map(person, each.recordings)} for each in (training, tested))
    both = sorted(
        a if a == b else f"{a} (as {b})"
        for a, b in product(*people)
        if same_person(a, b) or confusable(a, b)
    )
    if both and not different_people:
        raise UserError(
            f"{', '.join(both[:5])} would be both trained and tested on. Take them out of one "
            "cohort or, if only the names are the same, say --different-people."
        )
    recordings, size = training.recordings + tested.recordings, len(training.recordings)
    pairs = duplicate_pairs([recording.info.fingerprint for recording in recordings])
    if copies := [(recordings[a].entry, recordings[b].entry) for a, b in pairs if a < size <= b]:
        raise UserError(
            f"{copies[0][1].file} holds the same signal as {copies[0][0].file}, which would be "
            f"trained on ({len(copies)} such in all). Take those people out of one cohort."
        )
    renamed = tuple(
        replace(r, entry=replace(r.entry, participant=f"{person(r)} (training)")) if both else r
        for r in training.recordings
    )
    cohort = replace(
        training.cohort,
        name=f"{training.cohort.name}, tested on {tested.cohort.name}",
        credit=" ".join(dict.fromkeys((training.cohort.credit, tested.cohort.credit))),
        cautions=training.cohort.cautions + tested.cohort.cautions,
        simulated=training.cohort.simulated or tested.cohort.simulated,
    )
    whole = Dataset(
        cohort,
        renamed + tested.recordings,
        training.left_out + tested.left_out,
        training.duplicates + tested.duplicates,
        training.recipe,
        training.workers,
        training.unfit + tested.unfit,
    )
    return whole, len(tested.recordings)
