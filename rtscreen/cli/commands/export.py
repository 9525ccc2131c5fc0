from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rtscreen.cli.options.shared import Json, with_overrides
from rtscreen.cli.output import print_json, tell
from rtscreen.escaping import printable

if TYPE_CHECKING:
    from rtscreen.layout.header import Overrides


@with_overrides
def export(
    session: Annotated[Path, Argument(help="A session, any recording, or a study.")],
    *,
    format: Annotated[
        str | None, Option(metavar="F", help="edf, bdf, bids or csv. [default: by --out, or edf]")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="PATH", help="[default: in the session's folder]")
    ] = None,
    participant: Annotated[str | None, Option(metavar="CODE", help="For BIDS.")] = None,
    overrides: "Overrides",
    json: Json = False,
) -> None:
    """Write a session's EEG as EDF+, BDF+, BIDS or CSV, or a whole study as BIDS."""
    from rtscreen.exporting import export

    path = export(session, format, out, participant=participant, overrides=overrides, tell=tell)
    if json:
        print_json({"type": "export", "path": str(path)})
    else:
        print(printable(str(path)))
