from typing import Annotated, Any

from typer import Option

from rtscreen.cli.options import Cohort, Recipe
from rtscreen.cli.study_options import Results, conclude, with_options


@with_options
def explain(
    cohort: Cohort,
    *,
    recipe: Recipe,
    out: Results,
    windows: Annotated[int, Option(metavar="N", help="How many of each person's to explain.")] = 4,
    options: Any,
) -> None:
    """Show which electrodes and bands a recipe's networks rest on."""
    from rtscreen_offline import explain
    from rtscreen_offline.summary import attributions

    explanation = explain(cohort, recipe, out, windows=windows, **options)
    conclude(attributions(explanation.metrics()), explanation.evaluation, out)
