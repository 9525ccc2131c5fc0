from typing import Annotated

from typer import Option

from rtscreen.cli.options.evaluation import Options, Results, conclude, with_options
from rtscreen.cli.options.shared import Cohort, Json, Recipe


@with_options
def compare(
    cohort: Cohort,
    *,
    recipe: Recipe,
    out: Results,
    against: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A baseline such as logistic or eegnet, a recipe, or module:Class; repeatable. "
            "[default: the baselines of the recipe's paper]",
        ),
    ] = None,
    json: Json = False,
    options: Options,
) -> None:
    """Test a recipe against baselines, on identical folds."""
    from rtscreen_offline import compare
    from rtscreen_offline.report.text_tables import rankings

    comparison = compare(cohort, recipe, out, against=against or (), **options)
    summary = comparison.summary
    conclude("comparison", summary, rankings(summary), comparison.reference, out, json=json)
