from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rtscreen.escaping import printable


def keys(
    folder: Annotated[Path, Argument(help="Where to keep them.")] = Path("ward-keys"),
    monitor: Annotated[str, Option(metavar="NAME", help="A name for each monitor.")] = "monitor",
) -> None:
    """Make the keys that let a monitor watch from another computer."""
    from rtscreen.messaging.curve import keys

    beds, monitors = (printable(str(path)) for path in keys(folder, monitor))
    print(
        f"Copy {beds} to each bedside computer, and start sessions there with\n"
        "  rtscreen run ... --listen 0.0.0.0 --keys THAT_FOLDER\n"
        f"Copy {monitors} to the monitor's computer, and run there\n"
        "  rtscreen monitor BEDSIDE_COMPUTER... --keys THAT_FOLDER\n"
        "Both folders hold a secret key: keep them private."
    )
