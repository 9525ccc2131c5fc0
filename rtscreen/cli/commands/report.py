from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rtscreen.cli.options.shared import Json, Prevalence, ShowUnvalidated
from rtscreen.cli.output import print_event, tell


def report(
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

    path = report(
        folder,
        prevalence=prevalence,
        model=model,
        show_unvalidated=show_unvalidated,
        tell=tell,
        on_summary=lambda event: print_event(event, json=json, show_unvalidated=show_unvalidated),
    )
    tell(f"The report is {path}")
