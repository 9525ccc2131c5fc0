from pathlib import Path
from typing import Annotated, Any

from typer import Option

from rtscreen.cli.options import Engine, Json, Model, Out, Setup, with_overrides


@with_overrides
def run(
    *,
    stream: Annotated[str | None, Option(metavar="NAME", help="An LSL stream.")] = None,
    device: Annotated[str | None, Option(metavar="NAME", help="A device, directly.")] = None,
    file: Annotated[Path | None, Option(metavar="PATH", help="A recording, in real time.")] = None,
    model: Model = None,
    setup: Setup = None,
    out: Out = None,
    duration: Annotated[float | None, Option(metavar="S", help="Seconds of signal.")] = None,
    participant: Annotated[str | None, Option(metavar="CODE", help="Never a name.")] = None,
    markers: Annotated[str | None, Option(metavar="STREAM", help="Record it too.")] = None,
    peer: Annotated[list[str] | None, Option(metavar="HOST", help="Look there too.")] = None,
    publish: Annotated[bool, Option("--publish", help="Also send the signal on LSL.")] = False,
    name: Annotated[str, Option(metavar="STREAM", help="For --publish.")] = "rtscreen",
    speed: Annotated[float, Option(metavar="X", help="For --file.")] = 1.0,
    give_up: Annotated[float, Option(metavar="S", help="End after so long without signal.")] = 60,
    engine: Engine = "auto",
    json: Json = False,
    overrides: Any,
) -> None:
    """Run a live session. It is always recorded; Ctrl-C ends it."""
    from rtscreen.cli.attend import attend
    from rtscreen.session.start import run

    with run(
        stream=stream,
        device=device,
        file=file,
        model=model or "depression",
        engine=engine,
        speed=speed,
        peers=peer or (),
        overrides=overrides,
        out=out,
        duration=duration,
        setup=setup,
        participant=participant,
        markers=markers,
        publish=name if publish else None,
        give_up=give_up,
    ) as session:
        attend(session, json=json)
