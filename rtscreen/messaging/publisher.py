"""Publishes a session's events on ZeroMQ: to its owner, and to holders of a key."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import zmq
from zmq.utils import z85

from rtscreen.errors import UserError
from rtscreen.messaging import private_socket as private
from rtscreen.messaging.address import Address
from rtscreen.messaging.curve import BEDS, Keyring, own_keyring, read_keyring
from rtscreen.messaging.running_sessions import listing, running_sessions
from rtscreen.messaging.topics import signal_topic

BACKLOG = 200  # messages kept for a slow monitor; then it misses some, and the session never waits


@dataclass(frozen=True)
class PublisherSettings:
    """A second address to listen on, beside the owner's. Without keys, it too is the owner's."""

    listen: str | None = None  # HOST or HOST:PORT
    keys: str | Path | None = None  # the beds' folder, from `rtscreen keys`

    def __post_init__(self) -> None:
        if self.listen is None:
            if self.keys is not None:
                raise UserError("--keys is for other people's monitors: give --listen too.")
        elif self.keys is not None:
            Address.parse(self.listen)
            read_keyring(self.keys, BEDS)
        elif not Address.parse(self.listen).local:
            raise UserError(
                f"--listen {self.listen} reaches beyond this machine, so it needs --keys. "
                "`rtscreen keys DIR` makes them."
            )


LOCAL_ONLY = PublisherSettings()


class Publisher:
    """It sends each event as one frame. Only one thread may use it at a time."""

    def __init__(self, session: str, settings: PublisherSettings = LOCAL_ONLY) -> None:
        self._context = zmq.Context()
        self._signal = signal_topic(session)
        self._topics: dict[zmq.Socket[bytes], set[bytes]] = {}  # subscriptions to the signal
        self._listing = listing(session)
        self._trusted: dict[bytes, set[bytes]] = {}  # the monitors' keys, by a socket's domain
        self.address = ""
        self.listening: str | None = None
        try:
            running_sessions()  # clears what killed sessions have left
            publisher = self._publisher()
            self.address = private.bind(publisher) or self._serve(
                publisher, own_keyring(), ["tcp://127.0.0.1:*"]
            )
            if settings.listen is not None:
                keys, endpoints = settings.keys, Address.parse(settings.listen).endpoints()
                keyring = own_keyring() if keys is None else read_keyring(keys, BEDS)
                self.listening = self._serve(self._publisher(), keyring, endpoints)
            self._listing.write_text(self.address, "utf-8")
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
        with suppress(OSError):  # on Windows, a monitor that is reading it; that one clears it
            self._listing.unlink()
        for publisher in self._topics:  # first: without its authenticator, CURVE admits anyone
            publisher.close()
        self._context.term()
        private.remove(self.address)

    def _publisher(self) -> "zmq.Socket[bytes]":
        publisher = self._context.socket(zmq.XPUB)
        publisher.sndhwm, publisher.linger, publisher.maxmsgsize = BACKLOG, 200, 1024
        self._topics[publisher] = set()
        return publisher

    def _serve(self, publisher: "zmq.Socket[bytes]", keyring: Keyring, endpoints: list[str]) -> str:
        """Anybody can reach a port: encrypt, and admit only the monitors that `keyring` trusts."""
        if not self._trusted:
            requests = self._context.socket(zmq.REP)
            requests.bind("inproc://zeromq.zap.01")
            arguments = (requests, self._trusted)
            threading.Thread(target=_authenticate, args=arguments, daemon=True).start()
        publisher.zap_domain = domain = b"%d" % len(self._trusted)
        self._trusted[domain] = {z85.decode(key) for key in keyring.trusted}
        publisher.curve_secretkey, publisher.curve_server = keyring.secret, True
        return _bind(publisher, endpoints)


def _authenticate(requests: "zmq.Socket[bytes]", trusted: dict[bytes, set[bytes]]) -> None:
    """Admit trusted keys (ZeroMQ's RFC 27). pyzmq's own needs an event loop that Windows lacks."""
    with requests, suppress(zmq.ContextTerminated):
        while True:
            version, number, domain, _, _, mechanism, *credentials = requests.recv_multipart()
            admitted = mechanism == b"CURVE" and credentials[0] in trusted[domain]
            status = b"200" if admitted else b"400"
            requests.send_multipart([version, number, status, b"", b"", b""])


def _bind(publisher: "zmq.Socket[bytes]", endpoints: list[str]) -> str:
    """Bind to the first endpoint that is free, and return it."""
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
