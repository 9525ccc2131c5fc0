from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from rtscreen.cli.options.shared import (
    Engine,
    Json,
    Model,
    Participant,
    Setup,
    ShowUnvalidated,
    with_overrides,
)
from rtscreen.cli.output import print_event
from rtscreen.errors import UserError


@with_overrides
def screen(
    files: Annotated[list[Path], Argument(help="Recordings, or sessions' folders.")],
    *,
    model: Model = None,
    setup: Setup = None,
    participant: Participant = None,
    engine: Engine = "auto",
    show_unvalidated: ShowUnvalidated = False,
    json: Json = False,
    overrides: Any,
) -> None:
    """Score recordings at full speed, as a live session would."""
    from rtscreen.api.screen import screen
    from rtscreen.events import Window
    from rtscreen.scoring.model import load_models
    from rtscreen.wording import DISCLAIMER

    models, refusals = load_models(model or "depression", engine), []
    for file in files:
        try:
            events = screen(file, models, setup=setup, participant=participant, overrides=overrides)
            # Plain lines wait for the file's end, so that a refusal stands alone.
            for event in events if json else [e for e in events if not isinstance(e, Window)]:
                print_event(event, json=json, show_unvalidated=show_unvalidated, flush=False)
        except UserError as error:  # the other files are still screened
            refusals.append(str(error) if file.name in str(error) else f"{file}: {error}")
    if refusals:
        raise UserError("\n".join(refusals))
    if not json:
        print(DISCLAIMER)
