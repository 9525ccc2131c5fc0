from typing import Annotated

from typer import Context, Option

from rtscreen.cli.options import shared, study
from rtscreen.cli.output import print_json, print_lines


def status(
    context: Context,
    folder: study.Folder,
    *,
    target: Annotated[
        str | None, Option(metavar="NAME", help="Whose labels count. [default: by the columns]")
    ] = None,
    label: Annotated[
        str | None, Option(metavar="RULE", help='The column of labels, such as "PHQ-9 >= 10".')
    ] = None,
    precision: Annotated[
        float, Option(metavar="SHARE", help="The wanted half-width of a 95% interval.")
    ] = 0.1,
    json: shared.Json = False,
) -> None:
    """Show who is recorded and labelled, and how many people are still needed."""
    from rtscreen.api.study.status import study_status

    state = study_status(**shared.given_options(context, "json"))
    if json:
        print_json(state)
    else:
        print_lines(state.lines())
