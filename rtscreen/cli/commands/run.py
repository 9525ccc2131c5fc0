from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from rtscreen.cli.options import shared
from rtscreen.cli.options.study import NewParticipant, OtherHeadset, Repeat
from rtscreen.cli.output import tell

if TYPE_CHECKING:
    from rtscreen.layout.header import Overrides


@shared.with_overrides
def run(
    context: Context,
    *,
    site: Annotated[
        Path | None,
        Option(metavar="FILE", envvar="RTSCREEN_SITE", help="A TOML file of defaults for these."),
    ] = None,
    stream: Annotated[str | None, Option(metavar="NAME", help="An LSL stream.")] = None,
    device: Annotated[str | None, Option(metavar="NAME", help="A device, directly.")] = None,
    file: Annotated[Path | None, Option(metavar="PATH", help="A recording, in real time.")] = None,
    model: shared.Model = None,
    setup: shared.Setup = None,
    participant: shared.Participant = None,
    phases: Annotated[
        str | None, Option(metavar="PLAN", help="rest, fatigue or a TOML file.")
    ] = None,
    calibrate: Annotated[
        str | None,
        Option(
            metavar="PLAN",
            help="Fit this person's model, then go live: workload, arousal or a TOML file.",
        ),
    ] = None,
    audio: Annotated[
        list[Path] | None, Option(metavar="PATH", help="For a phase with music; repeats.")
    ] = None,
    duration: Annotated[float | None, Option(metavar="S", help="Seconds of signal.")] = None,
    out: shared.Out = None,
    sessions: Annotated[
        Path, Option(metavar="DIR", help="Where sessions go, without --out.")
    ] = Path("sessions"),
    study: Annotated[
        Path | None, Option(metavar="DIR", help="Record into this study, with its defaults.")
    ] = None,
    visit: Annotated[str | None, Option(metavar="V", help="For --study: which visit.")] = None,
    repeat: Repeat = False,
    new_participant: NewParticipant = False,
    other_headset: OtherHeadset = False,
    prevalence: shared.Prevalence = None,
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
    name: Annotated[str, Option(metavar="STREAM", help="What to publish as.")] = "rtscreen",
    speed: Annotated[float, Option(metavar="X", help="Play --file at X times real time.")] = 1.0,
    give_up: Annotated[float, Option(metavar="S", help="End after so long without signal.")] = 60,
    engine: shared.Engine = "auto",
    show_unvalidated: shared.ShowUnvalidated = False,
    blind: Annotated[
        bool, Option("--blind", help="Show only the signal and its quality, and no result.")
    ] = False,
    json: shared.Json = False,
    port: shared.Port = None,
    serial: shared.Serial = None,
    board: shared.Board = None,
    listen: Annotated[
        str | None,
        Option(metavar="HOST[:PORT]", help="Also serve monitors that have --keys there."),
    ] = None,
    keys: Annotated[
        Path | None, Option(metavar="DIR", help="For --listen: the beds' folder of keys.")
    ] = None,
    overrides: "Overrides",
) -> None:
    """Run a live session. It is always recorded.

    Keys: m marks an event, p pauses, n goes to the next phase, q or Ctrl-C ends it.
    A digit gives a rating; without the dashboard, send it as a line on standard input.
    """
    from rtscreen.api.run import RunSettings, start_session
    from rtscreen.api.study.recording import StudySession, with_defaults
    from rtscreen.cli.live import attend

    given = shared.given_options(context) | {"overrides": overrides}
    options = with_defaults(RunSettings, given, tell)
    json = options.pop("json", False)
    with start_session(RunSettings(**options)) as session:
        try:
            attend(session, json=json)
        finally:
            if isinstance(session, StudySession) and session.outcome:
                tell(str(session.outcome))
