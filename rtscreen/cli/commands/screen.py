from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from rtscreen.cli.options import shared
from rtscreen.cli.output import print_event, print_json, tell
from rtscreen.errors import UserError
from rtscreen.escaping import printable

if TYPE_CHECKING:
    from rtscreen.layout.header import Overrides


@shared.with_overrides
def screen(
    context: Context,
    file: Annotated[list[Path], Argument(help="Recordings, sessions, or folders of them.")],
    *,
    out: Annotated[
        Path | None, Option(metavar="TABLE.csv", help="Write a row for each recording and phase.")
    ] = None,
    model: shared.Model = None,
    setup: shared.Setup = None,
    participant: shared.Participant = None,
    engine: shared.Engine = "auto",
    show_unvalidated: shared.ShowUnvalidated = False,
    unblind: Annotated[bool, Option("--unblind", help="Show blind sessions' results.")] = False,
    json: shared.Json = False,
    overrides: "Overrides",
) -> None:
    """Measure and score recordings at full speed, as a live session would."""
    from rtscreen.api.screen import screen
    from rtscreen.events import Window
    from rtscreen.files.search import is_collection
    from rtscreen.wording import DISCLAIMER

    options = shared.given_options(context, "json", "out")
    if out is not None:
        table = screen(**options, out=out, overrides=overrides, tell=tell)
        for failed, error in table.errors.items():
            tell(error if failed.name in error else f"{failed}: {error}")
        errors = {str(failed): error for failed, error in table.errors.items()}
        if json:
            print_json({"table": str(table.path), "rows": len(table.rows), "errors": errors})
        else:
            print(printable(f"{table.path}: {len(table.rows)} rows, {len(errors)} with an error"))
        if len(errors) == len(table.rows):
            raise UserError(f"no recording could be screened. {table.path} has the errors.")
        return
    events = screen(**options, overrides=overrides, tell=tell)
    alone = len(file) == 1 and not is_collection(file[0])
    if alone and not json:  # wait for the file's end, so that a refusal stands alone
        events = iter([event for event in events if not isinstance(event, Window)])
    current = None
    for event in events:
        if not (json or alone) and event.session != current:
            print(printable(f"== {(current := event.session)}"))
        if json or not isinstance(event, Window):
            print_event(event, json=json, show_unvalidated=show_unvalidated, flush=False)
    if not json:
        print(DISCLAIMER)
