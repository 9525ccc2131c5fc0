"""Mirrors a session's events on ZeroMQ: on this machine, and beyond it to holders of a key."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import zmq
from zmq.utils import z85

from rtscreen.errors import UserError
from rtscreen.link.address import Address
from rtscreen.link.curve import BEDS, read_keyring
from rtscreen.link.listing import listing
from rtscreen.link.topics import signal_topic

BACKLOG = 200  # messages kept for a slow monitor; then it misses some, and the session never waits


@dataclass(frozen=True)
class MirrorSettings:
    """A second address to listen on, beside the free port on this machine."""

    listen: str | None = None  # HOST or HOST:PORT
    keys: str | Path | None = None  # the beds' folder, from `rtscreen keys`

    def __post_init__(self) -> None:
        if self.listen is None:
            if self.keys is not None:
                raise UserError("--keys is for monitors on other computers: give --listen too.")
        elif self.keys is not None:
            Address.parse(self.listen)
            read_keyring(self.keys, BEDS)
        elif not Address.parse(self.listen).local:
            raise UserError(
                f"--listen {self.listen} reaches beyond this machine, so it needs --keys. "
                "`rtscreen keys DIR` makes them."
            )


LOCAL_ONLY = MirrorSettings()


class Mirror:
    """One frame to an event. One thread uses it at a time."""

    def __init__(self, session: str, settings: MirrorSettings = LOCAL_ONLY) -> None:
        self._context = zmq.Context()
        self._signal = signal_topic(session)
        self._topics: dict[zmq.Socket[bytes], set[bytes]] = {}  # that ask for the signal
        self._listing = listing(session)
        self.listening: str | None = None
        try:
            self.address = _bind(self._publisher(), ["tcp://127.0.0.1:*"])
            if settings.listen is not None:
                publisher = self._publisher()
                if settings.keys is not None:
                    self._lock(publisher, settings.keys)
                self.listening = _bind(publisher, Address.parse(settings.listen).endpoints())
            self._listing.write_text(self.address)
        except BaseException:
            self.close()
            raise

    def send(self, line: bytes) -> None:
        for publisher in self._topics:
            publisher.send(line, zmq.NOBLOCK)

    def wants_signal(self) -> bool:
        for publisher, topics in self._topics.items():
            while publisher.poll(0):
                change = publisher.recv()
                if self._signal.startswith(change[1:]):
                    (topics.add if change[:1] == b"\1" else topics.discard)(change[1:])
        return any(self._topics.values())

    def close(self) -> None:
        self._listing.unlink(missing_ok=True)
        for publisher in self._topics:  # first: without its authenticator, CURVE admits anyone
            publisher.close()
        self._context.term()

    def _publisher(self) -> "zmq.Socket[bytes]":
        publisher = self._context.socket(zmq.XPUB)
        publisher.sndhwm, publisher.linger, publisher.maxmsgsize = BACKLOG, 200, 1024
        self._topics[publisher] = set()
        return publisher

    def _lock(self, publisher: "zmq.Socket[bytes]", folder: str | Path) -> None:
        """Encrypt, and admit only the monitors whose public keys are in `folder`."""
        keyring = read_keyring(folder, BEDS)
        publisher.curve_secretkey, publisher.curve_server = keyring.secret, True
        requests = self._context.socket(zmq.REP)
        requests.bind("inproc://zeromq.zap.01")
        trusted = {z85.decode(key) for key in keyring.trusted}
        threading.Thread(target=_authenticate, args=(requests, trusted), daemon=True).start()


def _authenticate(requests: "zmq.Socket[bytes]", trusted: set[bytes]) -> None:
    """ZeroMQ's RFC 27. pyzmq's thread for it needs an event loop that Windows lacks by default."""
    with requests, suppress(zmq.ContextTerminated):
        while True:
            version, number, _, _, _, mechanism, *credentials = requests.recv_multipart()
            status = b"200" if mechanism == b"CURVE" and credentials[0] in trusted else b"400"
            requests.send_multipart([version, number, status, b"", b"", b""])


def _bind(publisher: "zmq.Socket[bytes]", endpoints: list[str]) -> str:
    """To the first that is free."""
    for endpoint in endpoints:
        try:
            publisher.bind(endpoint)
        except zmq.ZMQError as error:
            cause = zmq.strerror(error.errno or 0)
        else:
            return publisher.getsockopt_string(zmq.LAST_ENDPOINT)
    raise UserError(
        f"cannot listen on {endpoint}: {cause}. Give --listen an address of "
        "this computer, with a free port or with none."
    )
