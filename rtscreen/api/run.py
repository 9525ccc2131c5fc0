"""Starting a session on a stream, a device or a file."""

import functools
import inspect
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ParamSpec

from rtscreen.api.blinding import is_blind
from rtscreen.api.study.recording import StudySession, admission_for, with_defaults
from rtscreen.errors import UserError
from rtscreen.files import open_recording
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.scoring.default_model import load_or_default
from rtscreen.scoring.model import NONE, Models
from rtscreen.session.session import Session
from rtscreen.session.settings import SessionSettings
from rtscreen.sources.devices import Connection, connection_to, open_device
from rtscreen.sources.lsl import LslSource
from rtscreen.sources.network import configure
from rtscreen.sources.playback import play
from rtscreen.sources.source import Source

Fields = ParamSpec("Fields")


@dataclass(frozen=True, kw_only=True)
class RunSettings(SessionSettings):
    """Every option of `run`: those of the session, and those that choose its source and models."""

    site: str | Path | None = None  # a TOML file of defaults for the other options
    stream: str | None = None
    device: str | Connection | None = None
    file: str | Path | None = None
    port: str | None = None
    serial: str | None = None
    board: str | None = None
    speed: float = 1.0
    peer: str | Sequence[str] = ()
    overrides: Overrides = NO_OVERRIDES
    model: Models | None = None  # by default the shipped one, if it fits; none with `calibrate`
    engine: str = "auto"
    study: str | Path | None = None  # the folder of a study to record into; the next four need it
    visit: str | None = None
    repeat: bool = False
    new_participant: bool = False
    other_headset: bool = False


def _keywords_of(
    settings: Callable[Fields, RunSettings],
) -> Callable[[Callable[[RunSettings], Session]], Callable[Fields, Session]]:
    """Make a function take the fields of `settings` as typed keywords, site file included."""

    def decorate(start: Callable[[RunSettings], Session]) -> Callable[Fields, Session]:
        @functools.wraps(start)
        def twin(*args: Fields.args, **given: Fields.kwargs) -> Session:
            signature.bind(*args, **given)
            options = with_defaults(RunSettings, given, warnings.warn)
            options.pop("json", None)
            return start(RunSettings(**options))

        signature = inspect.signature(settings).replace(return_annotation=Session)
        twin.__signature__ = signature  # type: ignore[attr-defined]
        return twin

    return decorate


@_keywords_of(RunSettings)
def run(settings: RunSettings) -> Session:
    """Start a live session. The keywords are the options of `rtscreen run`."""
    return start_session(settings)


def start_session(settings: RunSettings) -> Session:
    if settings.file is not None and is_blind(Path(settings.file)):
        settings = replace(settings, blind=True)  # or playing it again would show its results
    admission = admission_for(settings)
    if [settings.stream, settings.device, settings.file].count(None) != 2:
        raise UserError("give one source: --stream NAME, --device NAME or --file FILE.")
    if settings.peer or settings.stream is not None:
        configure([settings.peer] if isinstance(settings.peer, str) else settings.peer)
    unasked = NONE if settings.calibrate else None
    models = load_or_default(unasked if settings.model is None else settings.model, settings.engine)
    source: Source
    if settings.stream is not None:
        source = LslSource(settings.stream, settings.overrides)
    elif settings.file is not None:
        source = play(open_recording(settings.file, settings.overrides), settings.speed)
    elif settings.device is not None:
        connection = connection_to(settings.device, settings.port, settings.serial, settings.board)
        source = open_device(connection, settings.overrides)
    try:
        if admission:
            return StudySession(source, models, settings, admission)
        return Session(source, models, settings)
    except BaseException:
        source.close()
        raise
