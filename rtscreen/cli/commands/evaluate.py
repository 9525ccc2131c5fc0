from typing import Any

from rtscreen.cli.options import Cohort, Recipe
from rtscreen.cli.study_options import Results, conclude, with_options


@with_options
def evaluate(cohort: Cohort, *, recipe: Recipe, out: Results, options: Any) -> None:
    """Cross-validate a recipe on a cohort, and audit the cohort."""
    from rtscreen_offline import evaluate
    from rtscreen_offline.summary import headlines

    evaluation = evaluate(cohort, recipe, out, **options)
    conclude(headlines(evaluation.metrics()), evaluation, out)
