from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from rtscreen.cli.options import shared, study
from rtscreen.cli.output import print_json, print_lines


def import_(
    context: Context,
    folder: study.Folder,
    sheet: Annotated[Path, Argument(help="CSV or xlsx, with a row to a participant or a visit.")],
    *,
    visit: Annotated[
        str | None, Option(metavar="V", help="The visit, for a sheet that names none.")
    ] = None,
    prefix: Annotated[
        str, Option(metavar="TEXT", help="Put before each code: P makes 17 into P17.")
    ] = "",
    new_participant: study.NewParticipant = False,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the values that the sheet gives differently.")
    ] = False,
    json: shared.Json = False,
) -> None:
    """Import questionnaire totals, diagnoses, age and sex."""
    from rtscreen.api.study.import_ import study_import

    done = study_import(**shared.given_options(context, "json"))
    if json:
        print_json(done)
    else:
        print_lines(done.lines())
