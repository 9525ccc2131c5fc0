import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rtscreen.cli.options.shared import Json, ShowUnvalidated
from rtscreen.cli.output import print_json, tell


def monitor(
    addresses: Annotated[
        list[str] | None,
        Argument(metavar="[HOST[:PORT]]...", help="By default, all your sessions on this machine."),
    ] = None,
    keys: Annotated[
        Path | None,
        Option(metavar="DIR", help="The monitor's folder of keys, for others' sessions."),
    ] = None,
    duration: Annotated[float | None, Option(metavar="S", help="Stop after so long.")] = None,
    show_unvalidated: ShowUnvalidated = False,
    json: Json = False,
) -> None:
    """Watch running sessions, and those that start later. Ctrl-C ends it."""
    from rtscreen.dashboard.feed import Feed, monitor
    from rtscreen.dashboard.ward import plain_lines
    from rtscreen.messaging.running_sessions import running_sessions

    with suppress(KeyboardInterrupt):
        if sys.stdout.isatty() and not json:
            from rtscreen.dashboard.terminal import show_ward

            with Feed(addresses or (), keys, duration) as feed:
                show_ward(feed, show_unvalidated)
            return
        if not (addresses or keys or running_sessions()):
            tell("No session is running on this machine yet. Waiting for one.")
        events = monitor(addresses or (), keys, duration)
        if json:
            for event in events:
                print_json(event)
        else:
            for line in plain_lines(events, show_unvalidated):
                print(line, flush=True)
