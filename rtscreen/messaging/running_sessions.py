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
    """The address of each, by its id. The listings of killed ones are cleared."""
    found = {}
    for file in state_folder("sessions").iterdir():
        with suppress(OSError, UserError):  # it has just ended, or is still being written
            address = file.read_text()
            if (
                is_bound(address)
                if address.startswith(IPC)
                else _taken(Address.parse(address).port)
            ):
                found[file.name] = address
            else:
                remove(address)
                file.unlink()
    return found


def _taken(port: int | None) -> bool:
    """Found out without a word to the session, which may be frozen."""
    try:
        socket.create_server(("127.0.0.1", port or 0)).close()
    except OSError:
        return True
    return False
