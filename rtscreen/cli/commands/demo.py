from typing import Annotated

from typer import Option

from rtscreen.cli.options.shared import Json, Out


def demo(
    duration: Annotated[
        float, Option(metavar="S", help="Seconds of signal; from 84 on, it calibrates.")
    ] = 106.0,
    out: Out = None,
    json: Json = False,
) -> None:
    """Calibrate on a simulated headset and follow its state, over real LSL, in a minute."""
    from rtscreen.api.demo import demo
    from rtscreen.cli.live import attend

    with demo(duration, out) as session:
        attend(session, json=json)
