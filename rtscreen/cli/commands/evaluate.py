from rtscreen.cli.options.evaluation import Options, Results, conclude, with_options
from rtscreen.cli.options.shared import Cohort, Recipe


@with_options
def evaluate(cohort: Cohort, *, recipe: Recipe, out: Results, options: Options) -> None:
    """Cross-validate a recipe on a cohort, and audit the cohort."""
    from rtscreen_offline import evaluate
    from rtscreen_offline.report.text_tables import headlines

    evaluation = evaluate(cohort, recipe, out, **options)
    conclude(headlines(evaluation.summary), evaluation, out)
