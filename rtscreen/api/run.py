"""Starting a session on a stream, a device, a file or the simulated headset."""

import secrets
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rtscreen.errors import UserError
from rtscreen.files import open_recording
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.scoring.model import Models, load_models
from rtscreen.session.session import Session
from rtscreen.session.settings import SessionSettings
from rtscreen.sources import simulated
from rtscreen.sources.devices import Connection, open_device
from rtscreen.sources.lsl import LslSource
from rtscreen.sources.network import configure
from rtscreen.sources.playback import play
from rtscreen.sources.publish import publish
from rtscreen.sources.source import Source


def run(
    *,
    stream: str | None = None,
    device: str | Connection | None = None,
    file: str | Path | None = None,
    model: Models = "depression",
    engine: str = "auto",
    speed: float = 1.0,
    peers: Sequence[str] = (),
    overrides: Overrides = NO_OVERRIDES,
    **settings: Any,
) -> Session:
    """Start a live session. `settings` are the fields of `SessionSettings`."""
    if [stream, device, file].count(None) != 2:
        raise UserError("give one source: --stream NAME, --device NAME or --file FILE.")
    checked = SessionSettings(**settings)
    configure(peers)
    models = load_models(model, engine)
    source: Source
    if stream is not None:
        source = LslSource(stream, overrides)
    elif file is not None:
        source = play(open_recording(file, overrides), speed)
    elif device is not None:
        source = open_device(Connection(device) if isinstance(device, str) else device, overrides)
    try:
        return Session(source, models, checked)
    except BaseException:
        source.close()
        raise


@contextmanager
def demo(duration: float = 30.0, out: str | Path | None = None) -> Iterator[Session]:
    """A session on the simulated headset, over real LSL."""
    configure()
    name, stop = f"demo-{secrets.token_hex(2)}", threading.Event()
    headset = simulated.connect(Connection("simulated"), NO_OVERRIDES)
    sender = threading.Thread(target=lambda: publish(headset, name, wait=True, stop=stop))
    sender.start()
    try:
        with run(stream=name, duration=duration, out=out, show_unvalidated=True) as session:
            yield session
    finally:
        stop.set()
        sender.join()
