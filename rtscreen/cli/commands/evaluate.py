from pathlib import Path
from typing import Annotated, Any

from typer import Option

from rtscreen.cli.options import Cohort, Epochs, Recipe, with_overrides
from rtscreen.cli.output import tell


@with_overrides
def evaluate(
    cohort: Cohort,
    *,
    recipe: Recipe,
    out: Annotated[Path, Option(metavar="DIR", help="For metrics.json and predictions.csv.")],
    epochs: Epochs = None,
    overrides: Any,
) -> None:
    """Cross-validate a recipe on a cohort."""
    from rtscreen_offline import evaluate

    evaluation = evaluate(cohort, recipe, out, epochs=epochs, overrides=overrides)
    for reason in evaluation.dataset.left_out:
        tell(f"Left out: {reason}")
    metrics = evaluation.metrics()
    for level in ("window", "participant"):
        print(
            f"{level}: accuracy {metrics[level]['accuracy']:.1%}, AUC {metrics[level]['auc']:.2f}"
        )
    tell(f"The results are in {out}")
