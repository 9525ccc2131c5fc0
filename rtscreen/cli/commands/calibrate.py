import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rtscreen.cli.options.shared import Epochs, Json, with_overrides
from rtscreen.cli.output import print_json, tell
from rtscreen.errors import UserError
from rtscreen.escaping import printable

if TYPE_CHECKING:
    from rtscreen.layout.header import Overrides


@with_overrides
def calibrate(
    recording: Annotated[list[Path], Argument(help="Sessions or files, all of one person.")],
    *,
    between: Annotated[
        str | None, Option(metavar="A,B", help="Two phases or annotations. The score is for B.")
    ] = None,
    label: Annotated[
        str | None, Option(metavar="RULE", help='Or a rule on ratings: "sleepiness >= 7".')
    ] = None,
    target: Annotated[str, Option(metavar="NAME", help="Names the score, such as workload.")],
    participant: Annotated[str, Option(metavar="CODE", help="Such as P017; never a name.")],
    out: Annotated[Path, Option(metavar="M.rtmodel", help="The bundle to write.")],
    recipe: Annotated[
        str, Option(metavar="R", help="Or emotion or fatigue, which need torch.")
    ] = "covariance",
    epochs: Epochs = None,
    json: Json = False,
    overrides: "Overrides",
) -> None:
    """Fit one person's own model, and keep it if it passes a test on blocks that it did not see."""
    from msgspec.structs import asdict

    from rtscreen.api.calibrate import calibrate

    test = calibrate(
        recording,
        between=between,
        label=label,
        target=target,
        participant=participant,
        out=out,
        recipe=recipe,
        epochs=epochs,
        overrides=overrides,
    )
    if json:
        print_json(
            {"type": "calibration", **asdict(test), "bundle": str(out) if test.passed else None}
        )
    if not test.passed:
        raise UserError(f"no model was written. {test.message}")
    if not json:
        print(printable(test.message))
    tell(f"Wrote {out}. Use it with: --model {shlex.quote(str(out))} --participant {participant}")
