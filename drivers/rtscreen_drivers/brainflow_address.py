"""Works out a BrainFlow board's address, and whether that address identifies the board."""

import ipaddress
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from rtscreen.errors import UserError
from rtscreen.sources.devices import Connection

MAX_BYTES = 500  # BrainFlow crashes on a far longer name
BY_ID = Path("/dev/serial/by-id")  # Linux gives ttyUSB0 to whatever is plugged in next
# macOS hides a Bluetooth address behind a UUID.
_BLUETOOTH = re.compile(
    r"([\da-f]{2}:){5}[\da-f]{2}|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE
)
# What BrainFlow picks each board by. Given anything else, it takes the first that it finds.
_BY_SERIAL = re.compile(
    r"UNICORN|BRAINBIT_BOARD|NOTION|CROWN|MUSE|BRAINALIVE|GANGLION_NATIVE|AAVAA"
)
_BY_BLUETOOTH = re.compile(
    r"GANGLION(_NATIVE)?_BOARD|MUSE(?!.*BLED)|BRAINALIVE|ENOPHONE|EXPLORE|AAVAA"
)
_BY_HOST = re.compile(r"(GANGLION|CYTON\w*)_WIFI|GALEA")
_BY_PORT = re.compile(r"CYTON(_DAISY)?_BOARD|FREEEEG|NEUROPAWN|IRONBCI")  # a cable, or its dongle
_ALONE = re.compile(r"SYNTHETIC|PIEEG")  # a computer has only one


class Identity(NamedTuple):
    sender: str | None = None  # None if another board could answer there
    serial: str | None = None  # where it holds beyond this computer and this session


def locate(board: str, connection: Connection, parameters: Any) -> Identity:
    """Fill in BrainFlow's `parameters` for the board of this name.

    --port is a Bluetooth address, an IP address with or without a port, or a serial port. --serial
    is a serial number or, where --port is needed for a dongle, a Bluetooth address.
    """
    serial, where = connection.serial or "", connection.port or ""
    if len(os.fsencode(where + serial)) > MAX_BYTES:
        raise UserError(f"--port and --serial take at most {MAX_BYTES} bytes. Check them.")
    address = next(filter(_BLUETOOTH.fullmatch, (where, serial)), "")
    parameters.mac_address = address
    parameters.serial_number = serial = "" if serial == address else serial
    host, _, port = where.partition(":")
    try:
        parameters.ip_address = str(ipaddress.IPv4Address(host))
        parameters.ip_port = int(port or 0)
    except ValueError:
        parameters.serial_port = "" if where == address else _lasting(where)
    if address and _BY_BLUETOOTH.match(board):
        return Identity(address, address)
    if serial and _BY_SERIAL.match(board):
        return Identity(serial, serial)
    if parameters.ip_address and _BY_HOST.match(board):
        return Identity(parameters.ip_address)
    if parameters.serial_port and _BY_PORT.match(board):
        link = Path(parameters.serial_port)
        # A Cyton's dongle has a serial number, which is part of that name. Not every adapter has.
        numbered = link.parent == BY_ID and board.startswith("CYTON")
        return Identity(link.name, link.name if numbered else None)
    return Identity(board if _ALONE.match(board) else None)


def _lasting(port: str) -> str:
    """Return the serial port's name that stays with the device, if the system has one."""
    same = (link for link in sorted(BY_ID.glob("*")) if link.resolve() == Path(port).resolve())
    return str(next(same, port))
