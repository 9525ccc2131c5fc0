"""The events of running sessions, from ZeroMQ."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import msgspec
import zmq

from rtscreen.dashboard.ward import TICK, Ward
from rtscreen.errors import UserError
from rtscreen.events import VERSION, AnyEvent, Notice, Snapshot, decode
from rtscreen.messaging.address import PORTS, Address
from rtscreen.messaging.curve import MONITOR, own_keyring, read_keyring
from rtscreen.messaging.private_socket import IPC, check_reach
from rtscreen.messaging.running_sessions import running_sessions
from rtscreen.messaging.topics import PLAIN, signal_topic

SCAN_EVERY = 1.0  # seconds between two looks for new sessions
_REFUSED = (
    zmq.Event.HANDSHAKE_FAILED_AUTH
    | zmq.Event.HANDSHAKE_FAILED_PROTOCOL
    | zmq.Event.HANDSHAKE_FAILED_NO_DETAIL
)


class Feed:
    """Subscribes to the given addresses, or else to this user's local sessions as they start."""

    def __init__(
        self,
        addresses: Sequence[str] = (),
        keys: str | Path | None = None,
        duration: float | None = None,
    ) -> None:
        addresses = [addresses] if isinstance(addresses, str) else addresses
        given = [text.strip() for text in addresses]
        sockets = {check_reach(text) for text in given if text.startswith(IPC)}
        parsed = [Address.parse(text) for text in given if text not in sockets]
        if duration is not None and not duration > 0:
            raise UserError(f"--duration must be above 0 seconds, not {duration:g}.")
        if keys is not None and not parsed:
            raise UserError("--keys is for sessions with --listen: give their hosts' addresses.")
        for address in parsed:
            if keys is None and not address.local:
                raise UserError(
                    f"{address.host} is beyond this machine, so it needs --keys. "
                    "`rtscreen keys DIR` makes them."
                )
        self._keyring = None if keys is None else read_keyring(keys, MONITOR)
        self._given = sockets.union(*(address.endpoints() for address in parsed))
        # A session's own address is not used again, so there is nothing to wait for after its end.
        single_use = given and not keys and all(a.port and a.port not in PORTS for a in parsed)
        self._awaited = len(self._given) if single_use else math.inf
        self._deadline = time.monotonic() + (duration or math.inf)
        self._context = zmq.Context()
        self._socket = subscriber = self._context.socket(zmq.SUB)
        subscriber.linger, subscriber.reconnect_ivl, subscriber.connect_timeout = 0, 500, 2000
        # A computer that loses power never hangs up. Find that out, so as to find it again later.
        subscriber.tcp_keepalive, subscriber.tcp_keepalive_cnt = 1, 3
        subscriber.tcp_keepalive_idle = subscriber.tcp_keepalive_intvl = 1
        for topic in PLAIN:
            subscriber.subscribe(topic)
        self._refusals = subscriber.get_monitor_socket(_REFUSED)
        self._connected: set[str] = set()
        self._listed: set[str] = set()
        self._told: set[str] = set()
        self._scanned = -math.inf
        self._opened: str | None = None

    @property
    def over(self) -> bool:
        return self._awaited <= 0 or time.monotonic() >= self._deadline

    def open(self, session: str | None) -> None:
        """Ask this one session for its signal too."""
        if session != self._opened:
            if self._opened:
                self._socket.unsubscribe(signal_topic(self._opened))
            if session:
                self._socket.subscribe(signal_topic(session))
            self._opened = session

    def receive(self, timeout: float) -> Iterator[AnyEvent]:
        """Wait up to `timeout` seconds for an event, then yield all that have come."""
        yield from self._refused()
        if time.monotonic() - self._scanned >= SCAN_EVERY:
            self._scan()
        self._socket.poll(round(1e3 * timeout))
        with suppress(zmq.Again):
            while True:
                yield from self._decoded(self._socket.recv(zmq.NOBLOCK))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.disable_monitor()
        self._context.destroy(linger=0)

    def _decoded(self, line: bytes) -> Iterator[AnyEvent]:
        with suppress(msgspec.DecodeError):
            if (event := decode(line)).version == VERSION:
                if isinstance(event, Snapshot) and event.state == "ended":
                    self._awaited -= 1
                yield event
                return
        yield from self._once(
            "version", "A session sends events of another version. Use one rtscreen on both ends."
        )

    def _refused(self) -> Iterator[Notice]:
        while self._refusals.poll(0):
            endpoint = self._refusals.recv_multipart()[1].decode()
            self._disconnect(endpoint)  # ZeroMQ gives up on it; the next scan tries again
            if self._given:
                text = (
                    "did not admit this monitor. Both need --keys from one `rtscreen keys` folder."
                )
                yield from self._once("refused", f"{endpoint} {text}")

    def _once(self, code: str, message: str) -> Iterator[Notice]:
        if message not in self._told:
            self._told.add(message)
            yield Notice(code, message)

    def _scan(self) -> None:
        listed = self._given or set(running_sessions().values())
        # A session unlists itself as it ends: its last events get one more round to arrive.
        for endpoint in self._connected - listed - self._listed:
            self._disconnect(endpoint)
        for endpoint in listed - self._connected:
            self._connect(endpoint)
        self._connected |= listed
        self._listed, self._scanned = listed, time.monotonic()

    def _connect(self, endpoint: str) -> None:
        """Each connection keeps the keys that the socket had when it was made."""
        subscriber = self._socket
        if endpoint.startswith(IPC):
            subscriber.curve_server = False  # which turns CURVE off
        else:
            keyring = self._keyring or own_keyring()
            subscriber.curve_publickey, subscriber.curve_secretkey = keyring.public, keyring.secret
            subscriber.curve_serverkey = keyring.trusted[0]
        subscriber.connect(endpoint)

    def _disconnect(self, endpoint: str) -> None:
        self._connected.discard(endpoint)
        with suppress(zmq.ZMQError):
            self._socket.disconnect(endpoint)


def monitor(
    addresses: Sequence[str] = (), keys: str | Path | None = None, duration: float | None = None
) -> Iterator[AnyEvent]:
    """Yield the events of the sessions at `addresses`, or here, and a notice if one falls silent.

    It waits for sessions that start later, for `duration` seconds or for ever.
    """
    ward = Ward()
    with Feed(addresses, keys, duration) as feed:
        while not feed.over:
            yield from ward.update(feed.receive(TICK))
