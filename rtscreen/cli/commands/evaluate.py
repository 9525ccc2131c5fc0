from rtscreen.cli.options.evaluation import Options, Results, conclude, with_options
from rtscreen.cli.options.shared import Cohort, Json, Recipe


@with_options
def evaluate(
    cohort: Cohort, *, recipe: Recipe, out: Results, json: Json = False, options: Options
) -> None:
    """Cross-validate a recipe on a cohort, audit the cohort, and challenge the models."""
    from rtscreen_offline import evaluate
    from rtscreen_offline.report.challenge_table import challenge_tables
    from rtscreen_offline.report.text_tables import headlines

    evaluation = evaluate(cohort, recipe, out, **options)
    tables = (*headlines(evaluation.summary), *challenge_tables(evaluation.challenge))
    conclude("evaluation", evaluation.summary, tables, evaluation, out, json=json)
