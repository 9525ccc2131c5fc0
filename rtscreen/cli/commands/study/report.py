from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from rtscreen.cli.options import shared, study
from rtscreen.cli.output import print_json, tell
from rtscreen.escaping import printable


def report(
    context: Context,
    folder: study.Folder,
    participant: Annotated[str | None, Argument(help="One person, over their visits.")] = None,
    *,
    out: Annotated[Path | None, Option(metavar="R.html", help="[default: in the study]")] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Group by this. [default: the diagnosis]")
    ] = None,
    unblind: Annotated[bool, Option("--unblind", help="Show a blind study's results.")] = False,
    json: shared.Json = False,
) -> None:
    """Write the report of the study, or of one participant."""
    from rtscreen.api.study.report import study_report

    path = study_report(**shared.given_options(context, "json"), tell=tell)
    if json:
        print_json({"type": "report", "report": str(path)})
    else:
        print(printable(str(path)))
