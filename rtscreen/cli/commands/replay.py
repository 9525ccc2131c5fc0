from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from rtscreen.cli.options.shared import Network, given_options, with_overrides
from rtscreen.cli.output import tell

if TYPE_CHECKING:
    from rtscreen.layout.header import Overrides


@with_overrides
def replay(
    context: Context,
    file: Annotated[Path, Argument(help="A recording, or a session's folder.")],
    *,
    name: Annotated[str, Option(metavar="STREAM", help="The stream's name.")] = "replay",
    speed: Annotated[float, Option(metavar="X", help="Times real time.")] = 1.0,
    start: Annotated[float, Option(metavar="S", help="Seconds of signal to skip.")] = 0.0,
    loop: Annotated[bool, Option("--loop", help="Start again at the end, after a gap.")] = False,
    network: Network = False,
    overrides: "Overrides",
) -> None:
    """Publish a recording on LSL, once there is a consumer."""
    from rtscreen.sources.publish import replay

    replay(**given_options(context), overrides=overrides, tell=tell)
