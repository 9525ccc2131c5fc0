"""The options that say where a device is."""

import functools
from typing import Annotated, Any

from typer import Option

from rtscreen.cli.options.shared import grouped


def _connection(
    port: Annotated[
        str | None, Option(metavar="WHERE", help="A device's serial port or address.")
    ] = None,
    serial: Annotated[
        str | None, Option(metavar="ID", help="Which device, where there are several.")
    ] = None,
    board: Annotated[
        str | None, Option(metavar="NAME", help="For the device brainflow: which board.")
    ] = None,
) -> Any:
    from rtscreen.sources.devices import Connection

    return functools.partial(Connection, port=port, serial=serial, board=board)


# The command gets `connection`, which takes a device's name and returns its Connection.
with_connection = grouped("connection", _connection)
