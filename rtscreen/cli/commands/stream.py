from typing import Annotated, Any

from typer import Argument, Option

from rtscreen.cli.options.device import with_connection
from rtscreen.cli.options.shared import Network, with_overrides
from rtscreen.cli.output import tell

DEVICES = "cyton, unicorn, brainflow, emotiv, gusbamp, ghiamp, gnautilus or simulated."


@with_overrides
@with_connection
def stream(
    device: Annotated[str, Argument(help=DEVICES)],
    *,
    name: Annotated[str | None, Option(metavar="STREAM", help="[default: DEVICE]")] = None,
    network: Network = False,
    connection: Any,
    overrides: Any,
) -> None:
    """Publish a device on LSL, until Ctrl-C."""
    from rtscreen.sources.publish import stream

    stream(connection(device), name, network=network, overrides=overrides, tell=tell)
