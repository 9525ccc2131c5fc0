from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from rtscreen.cli.options.shared import Board, Network, Port, Serial, given_options, with_overrides
from rtscreen.cli.output import tell

if TYPE_CHECKING:
    from rtscreen.layout.header import Overrides

DEVICES = "cyton, unicorn, brainflow, emotiv, gusbamp, ghiamp, gnautilus or simulated."


@with_overrides
def stream(
    context: Context,
    device: Annotated[str, Argument(help=DEVICES)],
    *,
    name: Annotated[str | None, Option(metavar="STREAM", help="[default: DEVICE]")] = None,
    network: Network = False,
    port: Port = None,
    serial: Serial = None,
    board: Board = None,
    overrides: "Overrides",
) -> None:
    """Publish a device on LSL, until Ctrl-C."""
    from rtscreen.sources.publish import stream

    stream(**given_options(context), overrides=overrides, tell=tell)
