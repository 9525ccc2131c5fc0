from typing import Annotated

from typer import Option

from rtscreen.cli.options.shared import Json, Out


def demo(
    duration: Annotated[float, Option(metavar="S", help="Seconds of signal.")] = 30.0,
    out: Out = None,
    json: Json = False,
) -> None:
    """Screen a simulated headset over real LSL."""
    from rtscreen.api.run import demo
    from rtscreen.cli.live import attend

    with demo(duration, out) as session:
        attend(session, json=json)
