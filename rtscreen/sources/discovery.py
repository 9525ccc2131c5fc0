"""Finding streams on LSL."""

from __future__ import annotations

import time

from rtscreen.errors import UserError
from rtscreen.layout.header import Header
from rtscreen.layout.stream_xml import read_header
from rtscreen.sources.liblsl import FOUND, pylsl
from rtscreen.sources.network import configure

LOOK = 0.3  # seconds for every stream to answer
PATIENCE = 8.0  # for a stream whose sender is still starting
ANSWER = 3.0  # liblsl's default is to wait for a frozen sender for ever
UNREACHABLE = (pylsl.util.LostError, pylsl.util.TimeoutError) if FOUND else ()


def look(seconds: float = LOOK) -> list[pylsl.StreamInfo]:
    configure()
    return pylsl.resolve_streams(seconds)


def find(name: str, *, markers: bool = False) -> pylsl.StreamInfo:
    """Return the stream of this name. If two have it, refuse rather than guess."""
    deadline = time.monotonic() + PATIENCE
    while True:
        streams = look()
        named = [stream for stream in streams if stream.name() == name]
        if len(named) > 1 and not markers:  # a headset's motion streams may share its name
            eeg = [stream for stream in named if stream.type().lower() == "eeg"]
            if len({stream.source_id() for stream in named}) == 1:
                named = eeg or named
        if len(named) == 1:
            return named[0]
        if named:
            raise UserError(
                f"{len(named)} streams are called {name}: {_listed(named)}. "
                "Stop one, or give each its own name."
            )
        if time.monotonic() > deadline:
            there = f"There are: {_listed(streams)}" if streams else "There is none at all"
            raise UserError(
                f"no LSL stream is called {name}. {there}. Start its sender first; "
                "for one on another computer, add --peer HOST."
            )


def _listed(streams: list[pylsl.StreamInfo]) -> str:
    return "; ".join(
        f"{s.name()} ({s.type() or 'no type'}, {s.channel_count()} channels, "
        f"{s.nominal_srate():g} Hz, on {s.hostname()})"
        for s in streams
    )


def describe(stream: pylsl.StreamInfo) -> tuple[pylsl.StreamInlet, Header]:
    """Return an inlet that does not receive samples yet, and the stream's header.

    The inlet does not recover by itself: liblsl would accept a sender at another rate, unseen.
    """
    inlet = pylsl.StreamInlet(stream, recover=False, as_numpy=True)
    try:
        return inlet, read_header(inlet.info(ANSWER).as_xml())
    except UNREACHABLE as error:
        raise UserError(
            f"the stream {stream.name()} does not answer. Restart its sender."
        ) from error
