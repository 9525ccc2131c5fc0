"""How this user's sessions on this machine are found: each leaves its address in a file."""

import socket
from contextlib import suppress
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.messaging.address import Address
from rtscreen.messaging.private_socket import IPC, is_bound, remove
from rtscreen.user_dirs import state_folder


def listing(session: str) -> Path:
    return state_folder("sessions") / session


def running_sessions() -> dict[str, str]:
    """Return each running session's address by its id, and delete the files of killed ones."""
    addresses = {}
    for file in state_folder("sessions").iterdir():
        with suppress(OSError, UserError):  # it has just ended, or is still being written
            if _in_use(address := file.read_text("utf-8")):
                addresses[file.name] = address
            else:
                remove(address)
                file.unlink()
    return addresses


def _in_use(address: str) -> bool:
    """The session need not answer, since it may be frozen."""
    if address.startswith(IPC):
        return is_bound(address)
    try:
        socket.create_server(("127.0.0.1", Address.parse(address).port or 0)).close()
    except OSError:
        return True
    return False
