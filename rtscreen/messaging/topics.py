"""ZeroMQ filters on a message's first bytes, and an event's JSON starts with its type."""

from typing import get_args

from rtscreen.events import VERSION, AnyEvent, Signal

# Everything but the signal, which a session prepares only while somebody asks for it.
PLAIN = [
    f'{{"type":"{kind.__struct_config__.tag}"'.encode()
    for kind in get_args(AnyEvent)
    if kind is not Signal
]


def signal_topic(session: str) -> bytes:
    return f'{{"type":"signal","version":{VERSION},"session":"{session}"'.encode()
