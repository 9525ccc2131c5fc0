"""The options by which a session lets other people's monitors in."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from rtscreen.cli.options.shared import grouped


def _mirror(
    listen: Annotated[
        str | None,
        Option(metavar="HOST[:PORT]", help="Also serve monitors that have --keys there."),
    ] = None,
    keys: Annotated[
        Path | None, Option(metavar="DIR", help="For --listen: the beds' folder of keys.")
    ] = None,
) -> Any:
    from rtscreen.messaging.publisher import PublisherSettings

    return PublisherSettings(listen, keys)


with_mirror = grouped("mirror", _mirror)
