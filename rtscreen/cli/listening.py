"""The options by which a session lets other computers' monitors in."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from rtscreen.cli.options import grouped


def _mirror(
    listen: Annotated[
        str | None, Option(metavar="HOST[:PORT]", help="Also serve monitors there, as at 0.0.0.0.")
    ] = None,
    keys: Annotated[
        Path | None, Option(metavar="DIR", help="For --listen: the beds' folder of keys.")
    ] = None,
) -> Any:
    from rtscreen.session.mirror import MirrorSettings

    return MirrorSettings(listen, keys)


with_mirror = grouped("mirror", _mirror)
