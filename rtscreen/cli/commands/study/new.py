from pathlib import Path
from typing import Annotated

from typer import Context, Option

from rtscreen.cli.options import shared, study
from rtscreen.cli.output import print_json
from rtscreen.escaping import printable


def new(
    context: Context,
    folder: study.Folder,
    *,
    visits: Annotated[
        str | None, Option(metavar="A,B,...", help="The visits, in order. [default: any]")
    ] = None,
    site: Annotated[
        Path | None, Option(metavar="FILE", help="A site file, to copy into the study.")
    ] = None,
    phases: Annotated[
        str | None, Option(metavar="PLAN", help="The plan: rest, fatigue or a TOML file.")
    ] = None,
    clean_seconds: Annotated[
        float, Option(metavar="S", help="What a recording needs to be good enough.")
    ] = 60.0,
    json: shared.Json = False,
) -> None:
    """Make a study's private folder."""
    from rtscreen.api.study.new import study_new

    made = study_new(**shared.given_options(context, "json"))
    if json:
        print_json({"type": "study", "folder": str(made.folder), "visits": made.visit_names()})
    else:
        print(printable(f"The study is in {made.folder}. Its defaults for `run` are in site.toml."))
