from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rtscreen.cli.options.shared import Json
from rtscreen.cli.output import print_json
from rtscreen.escaping import printable


def compile(
    model: Annotated[str, Argument(help="A bundle, or a shipped model.")] = "depression",
    out: Annotated[
        Path | None, Option(metavar="DIR", help="[default: the cache, where sessions look]")
    ] = None,
    engine: Annotated[
        str,
        Option(metavar="NAME", help="tensorrt or tensorrt-rtx; add :float16 for half precision."),
    ] = "auto",
    json: Json = False,
) -> None:
    """Build a model's TensorRT engine ahead of time."""
    from rtscreen.api.compile import compile

    built = compile(model, out, engine)
    if json:
        print_json(built)
        return
    print(printable(f"{built.model} is built for {built.engine}: {built.path}"))
    print(
        f"It reproduces the bundle's reference outputs on the {built.checked_on}."
        if built.checked_on
        else "There is no GPU here to run it. It is checked wherever it is loaded."
    )
