import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from rtscreen.cli.options.evaluation import Options, with_options
from rtscreen.cli.options.shared import Cohort, Json
from rtscreen.cli.output import print_json, tell
from rtscreen.cli.validation_output import Sensitivity, Trust, print_people


@with_options
def train(
    cohort: Cohort,
    *,
    recipe: Annotated[
        str | None, Option(metavar="R", help="A named recipe, or a TOML file.")
    ] = None,
    out: Annotated[Path, Option(metavar="M.rtmodel", help="The bundle to write.")],
    start: Annotated[
        str | None, Option("--from", metavar="M", help="Fine-tune this bundle.")
    ] = None,
    setup: Annotated[
        str | None, Option(metavar="NAME", help="Names the set-up. [default: the cohort's name]")
    ] = None,
    sensitivity: Sensitivity = None,
    trust: Trust = None,
    json: Json = False,
    options: Options,
) -> None:
    """Cross-validate a recipe, fit it on the whole cohort, calibrate it and write a bundle."""
    from rtscreen.bundle.card import card_lines, setup_metrics
    from rtscreen.escaping import printable
    from rtscreen_offline import train

    manifest = train(
        cohort,
        recipe,
        out,
        start=start,
        setup=setup,
        sensitivity=sensitivity,
        trust=trust,
        **options,
    ).manifest
    if json:
        setups = [each.name for each in manifest.setups]
        print_json({"type": "training", "model": str(out), "setups": setups, "card": manifest.card})
    else:
        for name, text in card_lines(manifest):
            print(printable(f"{name}: {text}"))
        print_people(setup_metrics(manifest.card))
    declared = "".join(f" --setup {shlex.quote(each.name)}" for each in manifest.setups)
    tell(f"Wrote {out}. Use it with: --model {shlex.quote(str(out))}{declared}")
