from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rtscreen.cli.options import Json, Prevalence
from rtscreen.cli.output import print_event, tell


def report(
    folder: Annotated[Path, Argument(help="A session's folder.")],
    prevalence: Prevalence = None,
    model: Annotated[
        list[str] | None, Option(metavar="M", help="The session's bundles, if they have moved.")
    ] = None,
    json: Json = False,
) -> None:
    """Write a session's report again. An interrupted session is finished first."""
    from rtscreen.events import Summary
    from rtscreen.reporting.digest import read_events
    from rtscreen.session.finish import report

    path = report(folder, prevalence=prevalence, model=model)
    for event in read_events(folder):
        if isinstance(event, Summary):
            print_event(event, json=json)
    tell(f"The report is {path}")
