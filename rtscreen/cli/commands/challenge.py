from typing import TYPE_CHECKING, Annotated

from typer import Option

from rtscreen.cli.options.shared import Cohort, Json, with_overrides
from rtscreen.cli.output import print_json, tell
from rtscreen.cli.validation_output import OwnTargets

if TYPE_CHECKING:
    from rtscreen.layout.header import Overrides


@with_overrides
def challenge(
    cohort: Cohort,
    *,
    model: Annotated[str, Option(metavar="M", help="The bundle to test.")] = "depression",
    target: OwnTargets = None,
    seconds: Annotated[float, Option(metavar="S", help="The most to score of a person.")] = 16.0,
    participant: Annotated[str | None, Option(metavar="NAME", help="Only this person.")] = None,
    visit: Annotated[str | None, Option(metavar="V", help="Only this visit of a study.")] = None,
    condition: Annotated[str | None, Option(metavar="NAME", help="Only this condition.")] = None,
    json: Json = False,
    overrides: "Overrides",
) -> None:
    """Show how far ordinary changes of equipment move a model's scores."""
    from rtscreen_offline import challenge
    from rtscreen_offline.report.challenge_table import challenge_tables

    targets, left_out = challenge(
        cohort,
        model,
        target=target or (),
        seconds=seconds,
        participant=participant,
        visit=visit,
        condition=condition,
        overrides=overrides,
    )
    for reason in left_out:
        tell(f"Left out: {reason}")
    if json:
        print_json({"type": "challenge", "targets": targets})
    else:
        print(*challenge_tables(targets), sep="\n", end="")
