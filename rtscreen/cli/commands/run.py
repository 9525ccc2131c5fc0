from pathlib import Path
from typing import Annotated, Any

from typer import Option

from rtscreen.cli.options.device import with_connection
from rtscreen.cli.options.listen import with_mirror
from rtscreen.cli.options.shared import (
    Engine,
    Json,
    Model,
    Out,
    Participant,
    Prevalence,
    Setup,
    ShowUnvalidated,
    with_overrides,
)
from rtscreen.cli.options.site_file import Site


@with_mirror
@with_overrides
@with_connection
def run(
    *,
    site: Site = None,
    stream: Annotated[str | None, Option(metavar="NAME", help="An LSL stream.")] = None,
    device: Annotated[str | None, Option(metavar="NAME", help="A device, directly.")] = None,
    file: Annotated[Path | None, Option(metavar="PATH", help="A recording, in real time.")] = None,
    model: Model = None,
    setup: Setup = None,
    participant: Participant = None,
    phases: Annotated[
        str | None, Option(metavar="PLAN", help="rest, fatigue or a TOML file.")
    ] = None,
    audio: Annotated[Path | None, Option(metavar="PATH", help="For a phase with music.")] = None,
    duration: Annotated[float | None, Option(metavar="S", help="Seconds of signal.")] = None,
    out: Out = None,
    sessions: Annotated[
        Path, Option(metavar="DIR", help="Where sessions go, without --out.")
    ] = Path("sessions"),
    prevalence: Prevalence = None,
    markers: Annotated[
        str | None, Option(metavar="STREAM", help="Record these markers too.")
    ] = None,
    peer: Annotated[
        list[str] | None, Option(metavar="HOST", help="Look for streams there too.")
    ] = None,
    publish: Annotated[bool, Option("--publish", help="Also send the signal on LSL.")] = False,
    publish_scores: Annotated[
        bool, Option("--publish-scores", help="Also send scores on LSL.")
    ] = False,
    name: Annotated[str, Option(metavar="STREAM", help="Of what is published.")] = "rtscreen",
    speed: Annotated[float, Option(metavar="X", help="Of --file.")] = 1.0,
    give_up: Annotated[float, Option(metavar="S", help="End after so long without signal.")] = 60,
    engine: Engine = "auto",
    show_unvalidated: ShowUnvalidated = False,
    json: Json = False,
    connection: Any,
    overrides: Any,
    mirror: Any,
) -> None:
    """Run a live session. It is always recorded.

    Keys: m marks an event, p pauses, n goes to the next phase, q or Ctrl-C ends it.
    """
    from rtscreen.api.run import run
    from rtscreen.cli.live import attend

    with run(
        stream=stream,
        device=connection(device) if device else None,
        file=file,
        model=model or "depression",
        engine=engine,
        speed=speed,
        peers=peer or (),
        overrides=overrides,
        out=out,
        sessions=sessions,
        duration=duration,
        setup=setup,
        participant=participant,
        phases=phases,
        audio=audio,
        prevalence=prevalence,
        markers=markers,
        publish=name if publish else None,
        publish_scores=name if publish_scores else None,
        give_up=give_up,
        mirror=mirror,
        show_unvalidated=show_unvalidated,
    ) as session:
        attend(session, json=json)
