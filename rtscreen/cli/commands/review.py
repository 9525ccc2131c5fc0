from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from rtscreen.cli.options import shared
from rtscreen.cli.output import print_json, tell

if TYPE_CHECKING:
    from rtscreen.layout.header import Overrides


@shared.with_overrides
def review(
    session: Annotated[Path, Argument(help="A session's folder, or any recording.")],
    *,
    json: shared.Json = False,
    overrides: "Overrides",
) -> None:
    """Look at the signal, and mark bad spans and electrodes."""
    from rtscreen.api.review import review

    marks, spans = review(session, overrides=overrides, tell=tell)
    if json:
        print_json({"marks": marks and str(marks), "bad_spans": [s._asdict() for s in spans]})
