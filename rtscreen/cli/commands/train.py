from pathlib import Path
from typing import Annotated, Any

from typer import Option

from rtscreen.cli.options import Cohort, Epochs, Recipe, with_overrides
from rtscreen.cli.output import tell


@with_overrides
def train(
    cohort: Cohort,
    *,
    recipe: Recipe,
    out: Annotated[Path, Option(metavar="M.rtmodel", help="The bundle to write.")],
    epochs: Epochs = None,
    setup: Annotated[
        str | None, Option(metavar="NAME", help="Names the set-up. [default: the cohort's name]")
    ] = None,
    overrides: Any,
) -> None:
    """Cross-validate a recipe, fit it on the whole cohort, and write a bundle."""
    from rtscreen_offline import train

    train(cohort, recipe, out, epochs=epochs, setup=setup, overrides=overrides)
    tell(f"Wrote {out}. `rtscreen inspect` shows its results.")
