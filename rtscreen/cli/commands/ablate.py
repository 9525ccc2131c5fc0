from typing import Annotated

from typer import Option

from rtscreen.cli.options.evaluation import Options, Results, conclude, with_options
from rtscreen.cli.options.shared import Cohort, Recipe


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
    options: Options,
) -> None:
    """Test a recipe against itself with one thing changed, on identical folds."""
    from rtscreen_offline import ablate
    from rtscreen_offline.report.text_tables import rankings

    ablation = ablate(cohort, recipe, out, vary=vary or (), **options)
    conclude(rankings(ablation.summary), ablation.reference, out)
