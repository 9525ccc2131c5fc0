from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from rtscreen.cli.options.shared import Network, with_overrides
from rtscreen.cli.output import tell


@with_overrides
def replay(
    file: Annotated[Path, Argument(help="A recording, or a session's folder.")],
    *,
    name: Annotated[str, Option(metavar="STREAM", help="The stream's name.")] = "replay",
    speed: Annotated[float, Option(metavar="X", help="Times real time.")] = 1.0,
    start: Annotated[float, Option(metavar="S", help="Seconds of signal to skip.")] = 0.0,
    loop: Annotated[bool, Option("--loop", help="Start again at the end, after a gap.")] = False,
    network: Network = False,
    overrides: Any,
) -> None:
    """Publish a recording on LSL, once there is a consumer."""
    from rtscreen.sources.publish import replay

    replay(
        file,
        name,
        speed=speed,
        start=start,
        loop=loop,
        network=network,
        overrides=overrides,
        tell=tell,
    )
