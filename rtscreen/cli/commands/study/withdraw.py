import sys
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rtscreen.cli.options import shared, study
from rtscreen.cli.output import print_json, print_lines, tell

if TYPE_CHECKING:
    from rtscreen.api.study.withdraw import Withdrawal


def withdraw(
    folder: study.Folder,
    participant: Annotated[str, Argument(help="The participant's code.")],
    *,
    yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False,
    json: shared.Json = False,
) -> None:
    """Remove a participant's recordings, values and cached features."""
    from rtscreen.api.study.withdraw import study_withdraw

    def confirm(listed: "Withdrawal") -> bool:
        if json:
            print_json(listed)
        else:
            print_lines(listed.lines())
        tell(f"Withdraw {listed.participant}? [y/N]")
        return bool(sys.stdin) and sys.stdin.readline().strip().lower() in ("y", "yes")

    done = study_withdraw(folder, participant, yes=yes, confirm=confirm)
    if yes and json:
        print_json(done)
    elif yes:
        print_lines(done.lines())
    tell(f"{done.participant} is withdrawn.")
