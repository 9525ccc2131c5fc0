from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from rtscreen.cli.options import shared
from rtscreen.cli.output import print_event, tell

if TYPE_CHECKING:
    from rtscreen.layout.header import Overrides


@shared.with_overrides
def report(
    context: Context,
    folder: Annotated[Path, Argument(help="A session's folder, or a recording's file.")],
    *,
    out: Annotated[
        Path | None,
        Option(metavar="FILE.html", help="By default, in the session or beside the file."),
    ] = None,
    prevalence: shared.Prevalence = None,
    model: Annotated[
        list[str] | None,
        Option(metavar="M", help="Scores what had no model, or finds a session's moved bundle."),
    ] = None,
    setup: shared.Setup = None,
    participant: shared.Participant = None,
    show_unvalidated: shared.ShowUnvalidated = False,
    unblind: Annotated[
        bool, Option("--unblind", help="Show a blind session's results, in a report of their own.")
    ] = False,
    json: shared.Json = False,
    overrides: "Overrides",
) -> None:
    """Write the report of a session or a file. An interrupted session is finished first."""
    from rtscreen.api.report import report

    show = partial(print_event, json=json, show_unvalidated=show_unvalidated)
    options = shared.given_options(context, "json")
    path = report(**options, overrides=overrides, tell=tell, on_measures=show, on_summary=show)
    tell(f"The report is {path}")
