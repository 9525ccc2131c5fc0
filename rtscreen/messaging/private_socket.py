"""A session's own address: a Unix socket, in a folder that only its owner can enter."""

import os
import re
import secrets
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import zmq

from rtscreen.errors import UserError
from rtscreen.user_dirs import state_folder

IPC = "ipc://"
LONGEST = 103  # bytes in a socket's path: macOS's limit, and four below Linux's
_SPARE = "rtscreen-socket-"  # starts the name of a folder made for one socket


def bind(publisher: "zmq.Socket[bytes]") -> str | None:
    """Bind and return the address, or None where there are no Unix sockets, as on Windows."""
    if _available():
        for folder in _folders():
            # Not the session's id: the system shows every socket's path to every user.
            path = str(folder / secrets.token_hex(4))
            if re.fullmatch(rf"[\w./-]{{1,{LONGEST}}}", path, re.ASCII):  # no shell needs it quoted
                with suppress(zmq.ZMQError):  # some file systems hold no sockets
                    publisher.bind(IPC + path)
                    return IPC + path
            remove(IPC + path)
    return None


def is_bound(address: str) -> bool:
    """Return whether a session holds the socket. It need not answer, since it may be frozen."""
    if sys.platform == "win32":
        return False
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as probe:
            probe.connect(address.removeprefix(IPC))
    except OSError as error:  # a live socket objects to the probe's type instead
        return not isinstance(error, ConnectionRefusedError | FileNotFoundError)
    return True


def check_reach(address: str) -> str:
    """Refuse an address that cannot be reached: ZeroMQ would retry for ever, in silence."""
    path = address.removeprefix(IPC)
    if not (_available() and 0 < len(os.fsencode(path)) <= LONGEST and address.isprintable()):
        raise UserError(f"{address!r} is no address here. Copy it from the `started` event.")
    try:
        with suppress(FileNotFoundError):  # a short session may end before its dashboard starts
            Path(path).stat()
    except PermissionError as error:
        raise UserError(
            f"{address} is another user's session. Its owner can let you in, with --listen and "
            "--keys."
        ) from error
    return address


def remove(address: str) -> None:
    """Delete the socket and the folder that `bind` made. A TCP address has neither."""
    if address.startswith(IPC):
        path = Path(address.removeprefix(IPC))
        with suppress(OSError):
            if path.is_socket():
                path.unlink()
            if path.parent.name.startswith(_SPARE):
                path.parent.rmdir()


def _available() -> bool:
    return sys.platform != "win32" and zmq.has("ipc")


def _folders() -> Iterator[Path]:
    yield state_folder("sockets")
    for parent in (None, "/tmp"):  # the user's folder for temporary files may be too deep as well
        with suppress(OSError):
            yield Path(tempfile.mkdtemp(prefix=_SPARE, dir=parent))
