"""The events of running sessions, from ZeroMQ."""

import socket
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

import msgspec
import zmq

from rtscreen.errors import UserError
from rtscreen.events import AnyEvent, decode
from rtscreen.places import state_folder

TICK_MS = 250


def running_sessions() -> list[str]:
    """The addresses of this user's sessions on this machine. Those of killed ones are cleared."""
    addresses = []
    for listing in sorted(state_folder("sessions").iterdir()):
        try:
            address = listing.read_text()
            if address:
                socket.create_connection(("127.0.0.1", urlsplit(address).port), 1).close()
                addresses.append(address)
        except OSError:
            listing.unlink(missing_ok=True)
    return addresses


def monitor(addresses: Sequence[str] = ()) -> Iterator[AnyEvent | None]:
    """Events as they come, with None after each quiet tick. By default, of every session here."""
    addresses = addresses or running_sessions()
    if not addresses:
        raise UserError("no session is running on this machine. Start one with `rtscreen run`.")
    with zmq.Context() as context, context.socket(zmq.SUB) as subscriber:
        subscriber.linger = 0
        subscriber.subscribe(b"")
        for address in addresses:
            if not address.startswith(("tcp://127.0.0.1:", "tcp://localhost:")):
                raise UserError(
                    f"{address} is no session's address, such as tcp://127.0.0.1:40123."
                )
            subscriber.connect(address)
        while True:
            try:
                yield decode(subscriber.recv()) if subscriber.poll(TICK_MS) else None
            except msgspec.DecodeError as error:
                raise UserError(
                    f"that is no session of this rtscreen's version: {error}."
                ) from error
