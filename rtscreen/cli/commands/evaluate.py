from typing import Any

from rtscreen.cli.options import Cohort, Recipe
from rtscreen.cli.output import tell
from rtscreen.cli.study_options import Results, with_options


@with_options
def evaluate(cohort: Cohort, *, recipe: Recipe, out: Results, options: Any) -> None:
    """Cross-validate a recipe on a cohort, and audit the cohort."""
    from rtscreen_offline import evaluate

    evaluation = evaluate(cohort, recipe, out, **options)
    metrics = evaluation.metrics()
    for level in ("window", "participant"):
        print(
            f"{level}: accuracy {metrics[level]['accuracy']:.1%}, AUC {metrics[level]['auc']:.2f}"
        )
    tell(f"The results are in {out}")
