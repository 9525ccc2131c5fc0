"""Mirrors a session's events on ZeroMQ, on this machine only."""

import zmq

from rtscreen.places import state_folder

BACKLOG = 200  # messages kept for a slow monitor; then it misses some, and the session never waits
SIGNAL_TOPIC = b'{"type":"signal"'


class Mirror:
    """One frame to an event. Its JSON starts with the type, so a prefix subscribes to one type."""

    def __init__(self, session: str) -> None:
        self._context = zmq.Context()
        self._socket = self._context.socket(zmq.XPUB)
        self._socket.sndhwm, self._socket.linger, self._socket.maxmsgsize = BACKLOG, 200, 1024
        self._socket.bind("tcp://127.0.0.1:*")
        self.address = self._socket.getsockopt_string(zmq.LAST_ENDPOINT)
        self._topics: set[bytes] = set()
        self._listing = state_folder("sessions") / session
        self._listing.write_text(self.address)

    def send(self, line: bytes) -> None:
        self._socket.send(line, zmq.NOBLOCK)

    def wants_signal(self) -> bool:
        while self._socket.poll(0):
            change = self._socket.recv()
            if SIGNAL_TOPIC.startswith(change[1:]):
                (self._topics.add if change[:1] == b"\1" else self._topics.discard)(change[1:])
        return bool(self._topics)

    def close(self) -> None:
        self._listing.unlink(missing_ok=True)
        self._context.destroy()
