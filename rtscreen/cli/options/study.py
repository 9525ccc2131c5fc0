"""Options that the study's commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Folder = Annotated[Path, Argument(help="The study's folder.")]
Repeat = Annotated[
    bool, Option("--repeat", help="Repeat a visit. Its earlier recordings are kept.")
]
OtherHeadset = Annotated[
    bool, Option("--other-headset", help="Accept another headset than the study's.")
]
NewParticipant = Annotated[
    bool, Option("--new-participant", help="Accept an unknown code that looks like a slip.")
]
