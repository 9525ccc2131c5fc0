import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rtscreen.cli.options.shared import Json
from rtscreen.cli.output import print_json, tell

TRIES = {
    "covariance": "--target depression",
    "depression": "--epochs 3",
    "anxiety-small": "--epochs 2",
    "emotion": "--epochs 60 --participant SIM01",
    "fatigue": "--epochs 10 --protocol grouped",
}


def simulate(
    out: Annotated[Path, Argument(metavar="DIR", help="A new folder.")],
    *,
    people: Annotated[int, Option(metavar="N", help="Half of them have each trait.")] = 20,
    seed: Annotated[int, Option(metavar="N", help="Another seed gives other people.")] = 0,
    shuffle: Annotated[
        bool, Option("--shuffle", help="Labels that have nothing to do with the signal.")
    ] = False,
    study: Annotated[
        Path | None, Option(metavar="DIR", help="Bring them to each visit of this practice study.")
    ] = None,
    json: Json = False,
) -> None:
    """Write a simulated cohort, on which every recipe can be tried."""
    from rtscreen_offline import simulate

    table = simulate(out, people=people, seed=seed, shuffle=shuffle, study=study)
    tell(f"Wrote {people} simulated people to {study or out}. They say nothing about anybody.")
    if json:
        print_json({"type": "simulation", "cohort": str(study or out), "people": people})
        return
    if study:
        print(shlex.join(("rtscreen", "study", "import", str(study), str(table))))
        return
    for recipe, options in TRIES.items():
        cohort, bundle = shlex.quote(str(out)), f"simulated-{recipe}.rtmodel"
        print(f"rtscreen train {cohort} --recipe {recipe} {options} --out {bundle}")
