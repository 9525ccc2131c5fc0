from typing import Annotated

from typer import Option

from rtscreen.cli.options.evaluation import Options, Results, conclude, with_options
from rtscreen.cli.options.shared import Cohort, Json, Recipe


@with_options
def explain(
    cohort: Cohort,
    *,
    recipe: Recipe,
    out: Results,
    windows: Annotated[int, Option(metavar="N", help="How many of each person's to explain.")] = 4,
    json: Json = False,
    options: Options,
) -> None:
    """Show which electrodes and bands a recipe's networks rest on."""
    from rtscreen_offline import explain
    from rtscreen_offline.report.text_tables import attributions

    explanation = explain(cohort, recipe, out, windows=windows, **options)
    summary = explanation.summary
    conclude("attribution", summary, attributions(summary), explanation.evaluation, out, json=json)
