from pathlib import Path
from typing import Annotated

from typer import Context, Option

from rtscreen.cli.options import shared, study
from rtscreen.cli.output import print_json, tell
from rtscreen.escaping import printable


def table(
    context: Context,
    folder: study.Folder,
    *,
    out: Annotated[Path, Option(metavar="T.csv", help="The table. Its dictionary goes beside it.")],
    model: Annotated[
        list[str] | None,
        Option(metavar="M", help="Score everybody; repeatable. [default: a session's own scores]"),
    ] = None,
    setup: shared.Setup = None,
    unblind: Annotated[bool, Option("--unblind", help="Show a blind study's results.")] = False,
    json: shared.Json = False,
) -> None:
    """Write a row for each participant, visit and phase, and a data dictionary."""
    from rtscreen.api.study.table import study_table

    path, dictionary, rows = study_table(**shared.given_options(context, "json"), tell=tell)
    if json:
        files = {"table": str(path), "dictionary": str(dictionary)}
        print_json({"type": "table", **files, "rows": len(rows)})
    else:
        print(printable(f"{path}: {len(rows)} rows. {dictionary} explains its columns."))
