"""Publishing a source on LSL: what `replay` and `stream` do."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from rtscreen.files import open_recording
from rtscreen.files.bad_marks import LEFT_OUT, described
from rtscreen.layout.chunk import Marker
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.sources.devices import Connection, connection_to, open_device
from rtscreen.sources.network import configure
from rtscreen.sources.outlet import Outlet
from rtscreen.sources.playback import play
from rtscreen.sources.source import Ended, Source

POLL = 0.1  # seconds; Ctrl-C is seen only between calls into liblsl


def publish(
    source: Source,
    name: str,
    *,
    wait: bool,
    lasting: bool = False,
    stop: threading.Event | None = None,
    tell: Callable[[str], object] = lambda _: None,
) -> None:
    """Publish until the source ends or `stop` is set. With `wait`, first wait for a consumer."""
    stop, ended = stop or threading.Event(), False
    with closing(source), ExitStack() as stack:
        outlet = Outlet(name, source.header, source.layout, lasting=lasting)
        stack.callback(lambda: outlet.close(ended=ended))
        what = f"{len(source.layout.eeg)} EEG channels at {source.layout.sfreq:g} Hz"
        tell(f"{name} is on LSL: {what}." + (" Waiting for a consumer." if wait else ""))
        while wait and not stop.is_set() and not outlet.wait_for_consumer(POLL):
            pass
        while not (ended or stop.is_set()):
            try:
                if chunk := source.read(POLL):
                    outlet.push(chunk)
            except Ended:
                ended = True
            for note in source.notes():
                if isinstance(note, Marker):
                    outlet.mark(note)
                else:
                    tell(note)


def replay(
    file: str | Path,
    name: str = "replay",
    *,
    speed: float = 1.0,
    start: float = 0.0,
    loop: bool = False,
    network: bool = False,
    overrides: Overrides = NO_OVERRIDES,
    stop: threading.Event | None = None,
    tell: Callable[[str], object] = lambda _: None,
) -> None:
    """Publish a recording on LSL, once there is a consumer. Its file's name is not sent."""
    configure(network=network)
    recording = open_recording(file, overrides)
    if spans := recording.contents.bad_spans:
        notices = [text for text in recording.contents.notices if not text.startswith(LEFT_OUT)]
        recording.contents = replace(recording.contents, notices=notices)
        tell(
            f"LSL carries no marks, so what is marked bad is sent too: {described(spans)}. "
            "`rtscreen run --file` leaves it out."
        )
    source = play(recording, speed, start, loop=loop)
    publish(source, name or "replay", wait=True, stop=stop, tell=tell)


def stream(
    device: str | Connection,
    name: str | None = None,
    *,
    port: str | None = None,
    serial: str | None = None,
    board: str | None = None,
    network: bool = False,
    overrides: Overrides = NO_OVERRIDES,
    stop: threading.Event | None = None,
    tell: Callable[[str], object] = lambda _: None,
) -> None:
    """Publish a device on LSL, until `stop` is set."""
    configure(network=network)
    connection = connection_to(device, port, serial, board)
    source = open_device(connection, overrides)
    publish(source, name or connection.device, wait=False, lasting=True, stop=stop, tell=tell)
