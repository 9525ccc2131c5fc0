"""`compare` and `ablate`: a recipe against variants of it, on identical folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Unpack

import msgspec

from rtscreen.bundle.metrics import Metrics
from rtscreen.errors import UserError
from rtscreen_offline.api.evaluate import publish
from rtscreen_offline.api.options import OptionKeywords, Options
from rtscreen_offline.api.variants import Variant, ablations, rivals
from rtscreen_offline.crossval.evaluation import Evaluation, complete, keeping_weights
from rtscreen_offline.crossval.results import (
    FORMAT,
    ComparisonSummary,
    ModelSummary,
    TargetComparison,
)
from rtscreen_offline.datasets.dataset import Dataset
from rtscreen_offline.fitting.cost import Cost, cost
from rtscreen_offline.parallel.job_context import perform
from rtscreen_offline.recipes.recipe import Recipe
from rtscreen_offline.report.files import make_folder, write_comparison
from rtscreen_offline.stats import significance
from rtscreen_offline.stats.significance import McNemar, consensus, differences, holm, mcnemar_p

LEVELS = ("window", "participant", "participant_vote")


@dataclass(frozen=True)
class Comparison:
    evaluations: dict[str, Evaluation]  # by the model's name; the reference is the first
    costs: dict[str, Cost]  # by name, for the networks only

    @property
    def reference(self) -> Evaluation:
        return next(iter(self.evaluations.values()))

    def metrics(self) -> dict[str, Any]:
        """Return `summary` as the dictionaries of comparison.json or ablation.json."""
        return msgspec.to_builtins(self.summary)

    @cached_property
    def summary(self) -> ComparisonSummary:
        recipe = self.reference.recipe
        targets = {target.name: self._target(k) for k, target in enumerate(recipe.targets)}
        return ComparisonSummary(FORMAT, recipe.name, self.costs, targets)

    def _target(self, target: int) -> TargetComparison:
        unit, evaluations = self.reference.unit(target), self.evaluations.values()
        mcnemars: list[McNemar | None] = [None] * len(evaluations)
        cochran = None
        if unit == "participant":  # these tests need independent observations, which trials are not
            threshold = self.reference.threshold(unit, target)
            right = [consensus(each.repeats(unit, target), threshold) for each in evaluations]
            p_values = [mcnemar_p(right[0], theirs) for theirs in right[1:]]
            mcnemars[1:] = map(McNemar, p_values, holm(p_values))
            cochran = significance.cochran(right)
        levels = {level: self._level(level, target) for level in LEVELS}
        models = {
            name: ModelSummary(mcnemars[k], **{level: levels[level][k] for level in LEVELS})
            for k, name in enumerate(self.evaluations)
        }
        return TargetComparison(unit, models, cochran)

    def _level(self, level: str, target: int) -> list[Metrics]:
        """Return each model's metrics at one level, with its tests against the reference."""
        reference, *others = self.evaluations.values()
        ours, threshold = reference.repeats(level, target), reference.threshold(level, target)
        tests = significance.corrected(
            [differences(ours, other.repeats(level, target), threshold) for other in others]
        )
        return [
            msgspec.structs.replace(each.level(level, target), against_reference=test)
            for each, test in zip(self.evaluations.values(), [{}, *tests], strict=True)
        ]


def compare(
    cohort: str | Path,
    recipe: str | Path | Recipe,
    out: str | Path | None = None,
    *,
    against: Sequence[str] = (),
    **options: Unpack[OptionKeywords],
) -> Comparison:
    """Test a recipe against baselines, recipes or import paths; by default, its paper's."""
    return _study("compare", rivals, against, cohort, recipe, out, Options(**options))


def ablate(
    cohort: str | Path,
    recipe: str | Path | Recipe,
    out: str | Path | None = None,
    *,
    vary: Sequence[str] = (),
    **options: Unpack[OptionKeywords],
) -> Comparison:
    """Test a recipe against variants of it. `vary` names families, or `setting=value,value`."""
    return _study("ablate", ablations, vary, cohort, recipe, out, Options(**options))


_WORDS = {"compare": ("comparison", "--against"), "ablate": ("ablation", "--vary")}


def _study(
    command: str,
    choose: Callable[[Recipe, Sequence[str], int | None], list[Variant]],
    names: Sequence[str],
    cohort: str | Path,
    recipe: str | Path | Recipe,
    out: str | Path | None,
    options: Options,
) -> Comparison:
    names, reference = [names] if isinstance(names, str) else names, options.recipe(recipe)
    if reference.protocol == "segments" and not options.test:
        raise UserError("the segment split is optimistic, so models are not ranked by it.")
    variants = [Variant(reference.name, reference), *choose(reference, names, options.epochs)]
    if len({variant.name for variant in variants}) < len(variants):
        raise UserError("two of the models have the same name. Name each once.")
    folder = make_folder(out)
    prepared: dict[bytes, list[Dataset]] = {}
    datasets, costs = [], {}
    for variant in variants:
        settings = variant.recipe
        signal = (settings.graph, settings.montage, settings.features, settings.zero_phase)
        if (key := msgspec.json.encode(signal)) not in prepared:
            prepared[key] = options.datasets(cohort, settings)
        first = prepared[key][0]
        settings = msgspec.structs.replace(
            settings, targets=first.recipe.targets, graph=first.recipe.graph, montage="fixed"
        )
        datasets.append([replace(dataset, recipe=settings) for dataset in prepared[key]])
        if settings.network.uses_torch:  # now, so that one that cannot be built fails at once
            measure = partial(cost, settings, first.recordings[0].info.shapes)
            costs[variant.name] = perform(measure, 0, lambda: None)
    shared = zip(*map(_in_common, zip(*datasets, strict=True)), strict=True)
    planned = [_plan(options, *pair) for pair in zip(variants, shared, strict=True)]
    done = complete([keeping_weights(planned[0]), *planned[1:]], options.pool)
    comparison = Comparison(dict(zip((v.name for v in variants), done, strict=True)), costs)
    if folder:
        stem, flag = _WORDS[command]
        line = options.command(command, cohort, recipe, *(w for n in names for w in (flag, n)))
        write_comparison(folder / stem, comparison.evaluations, comparison.summary, line)
        publish(done[0], folder, options.command("evaluate", cohort, recipe))
    return comparison


def _plan(options: Options, variant: Variant, datasets: Sequence[Dataset]) -> Evaluation:
    return replace(options, grid=variant.within(options.grid)).plan(list(datasets))


def _in_common(datasets: Sequence[Dataset]) -> list[Dataset]:
    """Drop the entries that any dataset lacks, so that all the models get the same folds."""
    common = set.intersection(*({r.entry for r in each.recordings} for each in datasets))

    def restrict(dataset: Dataset) -> Dataset:
        kept = tuple(r for r in dataset.recordings if r.entry in common)
        dropped = (r.entry.name for r in dataset.recordings if r.entry not in common)
        reasons = (f"{name} has no usable window for one of the other models." for name in dropped)
        return replace(dataset, recordings=kept, left_out=(*dataset.left_out, *reasons))

    return [restrict(dataset) for dataset in datasets]
