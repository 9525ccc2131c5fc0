import sys
from typing import Annotated

from typer import Argument

from rtscreen.cli.options import Json
from rtscreen.cli.output import print_event


def monitor(
    addresses: Annotated[list[str] | None, Argument(help="By default, every session here.")] = None,
    json: Json = False,
) -> None:
    """Attach the dashboard to running sessions."""
    import threading

    from rtscreen.dashboard.feed import monitor
    from rtscreen.dashboard.screen import show
    from rtscreen.events import Snapshot

    if sys.stdout.isatty() and not json:
        show(addresses or (), threading.Event())
        return
    for event in filter(None, monitor(addresses or ())):
        print_event(event, json=json)
        if isinstance(event, Snapshot) and event.state == "ended":
            break
