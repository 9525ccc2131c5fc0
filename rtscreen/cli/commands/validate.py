import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from rtscreen.cli.options.shared import Cohort, Json, with_overrides
from rtscreen.cli.output import print_json, tell
from rtscreen.cli.validation_output import OwnTargets, Sensitivity, print_people
from rtscreen.errors import UserError

if TYPE_CHECKING:
    from rtscreen.layout.header import Overrides


@with_overrides
def validate(
    cohort: Cohort,
    *,
    model: Annotated[str, Option(metavar="M", help="The bundle to test.")] = "depression",
    setup: Annotated[str, Option(metavar="NAME", help="A name for how the cohort was recorded.")],
    out: Annotated[Path, Option(metavar="M2.rtmodel", help="The bundle with the new set-up.")],
    target: OwnTargets = None,
    sensitivity: Sensitivity = None,
    visit: Annotated[str | None, Option(metavar="V", help="Only this visit of a study.")] = None,
    condition: Annotated[str | None, Option(metavar="NAME", help="Only this condition.")] = None,
    label: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Such as 'PHQ-9>=10'.")
    ] = None,
    different_people: Annotated[
        bool,
        Option("--different-people", help="Vouch that a bundle without fingerprints saw none."),
    ] = False,
    json: Json = False,
    overrides: "Overrides",
) -> None:
    """Test a bundle on a site's own people. If it passes, their set-up gets verdicts."""
    from rtscreen_offline import validate
    from rtscreen_offline.api.validate import report_paths

    validation = validate(
        cohort,
        model,
        setup,
        out,
        overrides=overrides,
        target=target or (),
        sensitivity=sensitivity,
        visit=visit,
        condition=condition,
        label=label or (),
        different_people=different_people,
    )
    report, table = report_paths(out)
    if json:
        outcome = {"earned": bool(validation.setup), "targets": validation.results}
        files = {"report": str(report), "people": str(table)}
        print_json({"type": "validation", **outcome, "cautions": validation.cautions, **files})
    else:
        print_people(validation.results)
    for caution in validation.cautions:
        tell(f"Caution: {caution}")
    tell(f"Wrote {report} and {table}")
    if validation.setup is None:
        advice = "No bundle was written. Where the evidence is weak, "
        advice += "add people, or fine-tune with `rtscreen train --from`."
        raise UserError(
            "\n  ".join([f"{setup} has not passed validation.", *validation.shortfalls, advice])
        )
    for shortfall in validation.shortfalls:
        tell(shortfall)
    tell(f"Wrote {out}. Use it with: {shlex.join(['--model', str(out), '--setup', setup])}")
