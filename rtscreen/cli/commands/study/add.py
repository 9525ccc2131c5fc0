from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from rtscreen.cli.options import shared, study
from rtscreen.cli.output import print_json

if TYPE_CHECKING:
    from rtscreen.layout.header import Overrides


@shared.with_overrides
def add(
    context: Context,
    folder: study.Folder,
    file: Annotated[Path, Argument(help="A recording, or a session's folder.")],
    *,
    participant: Annotated[str, Option(metavar="CODE", help="Such as P017; never a name.")],
    visit: Annotated[str, Option(metavar="V", help="Such as baseline, or 2.")],
    repeat: study.Repeat = False,
    other_headset: study.OtherHeadset = False,
    json: shared.Json = False,
    overrides: "Overrides",
) -> None:
    """Copy in a recording that was made elsewhere. The original stays as it is."""
    from rtscreen.api.study.add import study_add

    outcome = study_add(**shared.given_options(context, "json"), overrides=overrides)
    if json:
        print_json(outcome)
    else:
        print(outcome)
