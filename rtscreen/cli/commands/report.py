from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from rtscreen.cli.options.shared import Json, Prevalence, ShowUnvalidated, given_options
from rtscreen.cli.output import print_event, tell


def report(
    context: Context,
    folder: Annotated[Path, Argument(help="A session's folder.")],
    prevalence: Prevalence = None,
    model: Annotated[
        list[str] | None,
        Option(metavar="M", help="Scores a session that had no model, or finds a moved bundle."),
    ] = None,
    show_unvalidated: ShowUnvalidated = False,
    json: Json = False,
) -> None:
    """Write a session's report again. An interrupted session is finished first."""
    from rtscreen.api.report import report

    show = partial(print_event, json=json, show_unvalidated=show_unvalidated)
    path = report(**given_options(context, "json"), tell=tell, on_summary=show)
    tell(f"The report is {path}")
