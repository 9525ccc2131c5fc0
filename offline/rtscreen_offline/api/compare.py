"""`compare` and `ablate`: a recipe against variants of it, on identical folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec

from rtscreen.errors import UserError
from rtscreen_offline.api.evaluate import publish
from rtscreen_offline.api.options import Options
from rtscreen_offline.api.variants import Variant, ablations, rivals
from rtscreen_offline.crossval.evaluation import FORMAT, Evaluation, complete, keeping_weights
from rtscreen_offline.datasets.dataset import Dataset
from rtscreen_offline.fitting.cost import Cost, cost
from rtscreen_offline.parallel.job_context import perform
from rtscreen_offline.recipes.recipe import Recipe
from rtscreen_offline.report.files import make_folder, write_comparison
from rtscreen_offline.stats.significance import (
    TESTED,
    cochran,
    consensus,
    corrected,
    differences,
    mcnemar_p,
)

LEVELS = ("window", "participant", "participant_vote")


@dataclass(frozen=True)
class Comparison:
    evaluations: dict[str, Evaluation]  # by name; the recipe's own is the first
    costs: dict[str, Cost]  # of the networks

    @property
    def reference(self) -> Evaluation:
        return next(iter(self.evaluations.values()))

    def metrics(self) -> dict[str, Any]:
        """The content of comparison.json or ablation.json."""
        return dict(self._metrics)

    @cached_property
    def _metrics(self) -> dict[str, Any]:
        own = self.reference
        return {
            "format": FORMAT,
            "reference": own.recipe.name,
            "costs": {name: each._asdict() for name, each in self.costs.items()},
            "targets": {t.name: self._target(k) for k, t in enumerate(own.recipe.targets)},
        }

    def _target(self, target: int) -> dict[str, Any]:
        own, *others = evaluations = list(self.evaluations.values())
        models = [{level: e.level(level, target) for level in LEVELS} for e in evaluations]
        for level in LEVELS:
            ours, threshold = own.repeats(level, target), own.threshold(level, target)
            tests = [differences(ours, e.repeats(level, target), threshold) for e in others]
            for name in TESTED:
                for kind in ("p_bootstrap", "p_permutation"):
                    _holm([test[name] for test in tests], kind)
            for model, test in zip(models[1:], tests, strict=True):
                model[level]["against_reference"] = test
        found: dict[str, Any] = {
            "unit": own.unit(target),
            "models": dict(zip(self.evaluations, models, strict=True)),
        }
        if found["unit"] == "participant":  # these two need independent calls, which trials are not
            threshold = own.threshold("participant", target)
            right = [consensus(e.repeats("participant", target), threshold) for e in evaluations]
            for model, theirs in zip(models[1:], right[1:], strict=True):
                model["mcnemar"] = {"p": mcnemar_p(right[0], theirs)}
            _holm([model["mcnemar"] for model in models[1:]], "p")
            found["cochran"] = cochran(right)
        return found


def _holm(family: Sequence[dict[str, Any]], key: str) -> None:
    for test, p in zip(family, corrected([test[key] for test in family]), strict=True):
        test[f"{key}_holm"] = p


def compare(
    cohort: str | Path,
    recipe: str | Path | Recipe,
    out: str | Path | None = None,
    *,
    against: Sequence[str] = (),
    **options: Any,
) -> Comparison:
    """Against baselines, other recipes or import paths; by default, its paper's baselines."""
    return _study("compare", rivals, against, cohort, recipe, out, Options(**options))


def ablate(
    cohort: str | Path,
    recipe: str | Path | Recipe,
    out: str | Path | None = None,
    *,
    vary: Sequence[str] = (),
    **options: Any,
) -> Comparison:
    """`vary` names families of ablations, or `setting=value,value`; by default, every family."""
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
    names, own = [names] if isinstance(names, str) else names, options.recipe(recipe)
    if own.protocol == "segments" and not options.test:
        raise UserError("the segment split is optimistic, so models are not ranked by it.")
    variants = [Variant(own.name, own), *choose(own, names, options.epochs)]
    if len({variant.name for variant in variants}) < len(variants):
        raise UserError("two of the models have the same name. Name each once.")
    folder = make_folder(out)
    prepared: dict[bytes, list[Dataset]] = {}
    datasets, costs = [], {}
    for variant in variants:
        settings = variant.recipe
        key = msgspec.json.encode((settings.graph, settings.features, settings.zero_phase))
        if key not in prepared:
            prepared[key] = options.datasets(cohort, settings)
        first = prepared[key][0]
        settings = msgspec.structs.replace(settings, targets=first.recipe.targets)
        datasets.append([replace(dataset, recipe=settings) for dataset in prepared[key]])
        if not variant.classical:  # now, so that a network that cannot be built fails at once
            measure = partial(cost, settings, first.takes[0].facts.shapes)
            costs[variant.name] = perform(measure, 0, lambda: None)
    shared = zip(*map(_in_common, zip(*datasets, strict=True)), strict=True)
    planned = [_plan(options, *pair) for pair in zip(variants, shared, strict=True)]
    done = complete([keeping_weights(planned[0]), *planned[1:]], options.pool)
    comparison = Comparison(dict(zip((v.name for v in variants), done, strict=True)), costs)
    if folder:
        stem, flag = _WORDS[command]
        line = options.command(command, cohort, recipe, *(w for n in names for w in (flag, n)))
        write_comparison(folder / stem, comparison.evaluations, comparison.metrics(), line)
        publish(done[0], folder, options.command("evaluate", cohort, recipe))
    return comparison


def _plan(options: Options, variant: Variant, datasets: Sequence[Dataset]) -> Evaluation:
    planned = replace(options, grid=variant.within(options.grid)).plan(list(datasets))
    return replace(planned, jobs=[replace(j, classical=variant.classical) for j in planned.jobs])


def _in_common(datasets: Sequence[Dataset]) -> list[Dataset]:
    """Each without the entries that another could not use: the same entries give the same folds."""
    common = set.intersection(*({take.entry for take in each.takes} for each in datasets))
    return [
        replace(
            each,
            takes=tuple(take for take in each.takes if take.entry in common),
            left_out=each.left_out
            + tuple(
                f"{take.entry.name} has no usable window for one of the other models."
                for take in each.takes
                if take.entry not in common
            ),
        )
        for each in datasets
    ]
