"""`evaluate`: from a cohort to a folder of results."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from rtscreen_offline.api.options import OptionKeywords, Options
from rtscreen_offline.crossval.evaluation import Evaluation, complete, keeping_weights
from rtscreen_offline.crossval.fold_challenge import challenged, with_earlier_challenge
from rtscreen_offline.crossval.reading_ahead import reading_ahead
from rtscreen_offline.datasets.study_memory import remember
from rtscreen_offline.importing import many_imports
from rtscreen_offline.recipes.recipe import Recipe
from rtscreen_offline.report.files import make_folder, write_evaluation


def evaluate(
    cohort: str | Path,
    recipe: str | Path | Recipe,
    out: str | Path | None = None,
    **options: Unpack[OptionKeywords],
) -> Evaluation:
    """Cross-validate a recipe, and write its results into `out`. See `Options` for the rest."""
    chosen = Options(**options)
    datasets, folder = chosen.datasets(cohort, chosen.recipe(recipe)), make_folder(out)
    with reading_ahead(datasets[-1]):
        planned = [keeping_weights(chosen.plan(datasets))]
        if planned[0].protocol.optimistic:
            grouped = replace(chosen, protocol="grouped").recipe(datasets[0].recipe)
            planned.append(keeping_weights(chosen.plan([replace(datasets[0], recipe=grouped)])))
        evaluation, *extra = complete(planned, chosen.pool)
    # The challenge needs people whom the model has not seen, which an optimistic protocol lacks.
    moves = challenged(extra[0] if extra else evaluation, chosen.pool).challenge
    evaluation = replace(evaluation, grouped=extra[0] if extra else None, challenge=moves)
    if folder:
        publish(evaluation, folder, chosen.command("evaluate", cohort, recipe))
    return evaluation


def publish(evaluation: Evaluation, folder: Path, command: str) -> None:
    with many_imports():  # here, since matplotlib is slow to load
        from rtscreen_offline.report.page import write_report

    evaluation = with_earlier_challenge(evaluation)
    remember("result", folder, evaluation.dataset)
    write_evaluation(evaluation, folder)
    write_report(evaluation, folder, command)
