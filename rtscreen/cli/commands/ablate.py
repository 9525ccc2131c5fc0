from typing import Annotated

from typer import Option

from rtscreen.cli.options.evaluation import Options, Results, conclude, with_options
from rtscreen.cli.options.shared import Cohort, Json, Recipe


@with_options
def ablate(
    cohort: Cohort,
    *,
    recipe: Recipe,
    out: Results,
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="WHAT",
            help="parts, windows, bands, filter, or SETTING=A,B; repeatable. [default: all four]",
        ),
    ] = None,
    json: Json = False,
    options: Options,
) -> None:
    """Test a recipe against itself with one thing changed, on identical folds."""
    from rtscreen_offline import ablate
    from rtscreen_offline.report.text_tables import rankings

    ablation = ablate(cohort, recipe, out, vary=vary or (), **options)
    summary = ablation.summary
    conclude("ablation", summary, rankings(summary), ablation.reference, out, json=json)
