from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rtscreen.cli.options.shared import Json
from rtscreen.cli.output import print_json
from rtscreen.escaping import printable


def keys(
    folder: Annotated[Path, Argument(help="Where to keep them.")] = Path("ward-keys"),
    monitor: Annotated[str, Option(metavar="NAME", help="A name for each monitor.")] = "monitor",
    json: Json = False,
) -> None:
    """Make the keys that let a monitor watch from another computer."""
    from rtscreen.messaging.curve import keys

    made = keys(folder, monitor)
    if json:
        print_json({"type": "keys", "beds": str(made.beds), "monitor": str(made.monitor)})
        return
    beds, monitors = (printable(str(path)) for path in made)
    print(
        f"Copy {beds} to each bedside computer, and start sessions there with\n"
        "  rtscreen run ... --listen 0.0.0.0 --keys THAT_FOLDER\n"
        f"Copy {monitors} to the monitor's computer, and run there\n"
        "  rtscreen monitor BEDSIDE_COMPUTER... --keys THAT_FOLDER\n"
        "Both folders hold a secret key: keep them private."
    )
