"""Where a session listens for monitors."""

import re
import socket
from typing import NamedTuple

from rtscreen.errors import UserError

PORTS = range(16700, 16764)  # where an address names none: one to a session, just above LSL's

_ADDRESS = re.compile(r"(?:tcp://)?([a-z0-9][a-z0-9._-]*)(?::([0-9]{1,5}))?")


class Address(NamedTuple):
    host: str
    port: int | None

    @classmethod
    def parse(cls, text: str) -> "Address":
        match = _ADDRESS.fullmatch(text.strip().lower())
        if not match or match[1].isdigit() or not 0 < int(match[2] or 1) < 2**16:
            raise UserError(
                f"{text!r} is no address. Give a computer's name or IPv4 address, with or "
                "without a port: 192.168.1.20, or 192.168.1.20:16700."
            )
        return cls(match[1], int(match[2]) if match[2] else None)

    @property
    def local(self) -> bool:
        return bool(re.fullmatch(r"localhost|127(\.[0-9]+){3}", self.host))

    def endpoints(self) -> list[str]:
        """The name is looked up once, here: ZeroMQ would stall on it at each reconnection."""
        try:
            host = "127.0.0.1" if self.host == "localhost" else socket.gethostbyname(self.host)
        except (OSError, UnicodeError) as error:
            raise UserError(f"there is no computer {self.host}. Check its name.") from error
        return [f"tcp://{host}:{port}" for port in ([self.port] if self.port else PORTS)]
