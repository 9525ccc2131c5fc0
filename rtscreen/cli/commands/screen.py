from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context

from rtscreen.cli.options import shared
from rtscreen.cli.output import print_event

if TYPE_CHECKING:
    from rtscreen.layout.header import Overrides


@shared.with_overrides
def screen(
    context: Context,
    file: Annotated[list[Path], Argument(help="Recordings, or sessions' folders.")],
    *,
    model: shared.Model = None,
    setup: shared.Setup = None,
    participant: shared.Participant = None,
    engine: shared.Engine = "auto",
    show_unvalidated: shared.ShowUnvalidated = False,
    json: shared.Json = False,
    overrides: "Overrides",
) -> None:
    """Score recordings at full speed, as a live session would."""
    from rtscreen.api.screen import screen
    from rtscreen.events import Window
    from rtscreen.wording import DISCLAIMER

    options = shared.given_options(context, "json", "show_unvalidated")
    events = screen(**options, overrides=overrides)
    if len(file) == 1 and not json:  # wait for the file's end, so that a refusal stands alone
        events = iter([event for event in events if not isinstance(event, Window)])
    for event in events:
        if json or not isinstance(event, Window):
            print_event(event, json=json, show_unvalidated=show_unvalidated, flush=False)
    if not json:
        print(DISCLAIMER)
