from typing import Annotated

from typer import Argument, Option

from rtscreen.cli.options.shared import Engine, Json
from rtscreen.cli.output import print_json
from rtscreen.escaping import printable


def bench(
    model: Annotated[str, Argument(help="A bundle, or a shipped model.")] = "depression",
    engine: Engine = "auto",
    sfreq: Annotated[
        float | None, Option(metavar="HZ", help="Your amplifier's rate. [default: the model's]")
    ] = None,
    windows: Annotated[int, Option(metavar="N", help="How many to time.")] = 100,
    json: Json = False,
) -> None:
    """Time a model on this machine, and estimate how many beds it can carry."""
    from rtscreen.api.bench import bench

    timing = bench(model, engine=engine, sfreq=sfreq, windows=windows)
    if json:
        print_json(timing)
        return
    print(
        f"{printable(timing.model)} on {timing.engine}: {timing.channels} channels at "
        f"{timing.sfreq:g} Hz, in windows of {timing.window_seconds:g} s",
        *(f"  {stage:<9}{ms:8.2f} ms" for stage, ms in timing.stages_ms.items()),
        f"Latency over {timing.windows} windows: "
        + ", ".join(f"{name} {ms:.1f} ms" for name, ms in timing.latency_ms.items()),
        f"A bed takes {timing.cpu_percent:.1f}% of a core and {timing.megabytes:.0f} MB.",
        f"With {timing.cores} cores, this machine can carry about {timing.beds} beds "
        f"(limited by {timing.limit}).",
        sep="\n",
    )
