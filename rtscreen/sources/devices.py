"""Drivers, found as entry points of the group `rtscreen.drivers`."""

from collections.abc import Iterator
from importlib import import_module
from importlib.metadata import entry_points

from rtscreen.errors import UserError
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.sources.source import Source
from rtscreen.values import Value


class Connection(Value, frozen=True):
    """Which device, and where it is."""

    device: str
    port: str | None = None  # a serial port, or the address of the device or of its service
    serial: str | None = None  # which of several: a serial number, or a headset's id
    board: str | None = None  # for `brainflow`: a board's name or number


def connection_to(
    device: str | Connection, port: str | None, serial: str | None, board: str | None
) -> Connection:
    """Combine a device, or a whole Connection, with the options that say where it is."""
    base = Connection(device) if isinstance(device, str) else device
    return Connection(base.device, port or base.port, serial or base.serial, board or base.board)


class Check(Value, frozen=True, tag="check"):
    """One line of `doctor`."""

    name: str
    ok: bool
    detail: str
    remedy: str | None = None
    essential: bool = False  # whether every session needs it
    version: int = 1  # of its JSON


def driver_checks() -> Iterator[Check]:
    """Run the function `checkup` of each driver's module that has one."""
    for module in sorted({driver.module for driver in entry_points(group="rtscreen.drivers")}):
        try:
            yield from getattr(import_module(module), "checkup", tuple)()
        except Exception as error:  # one broken driver must not hide the other answers
            yield Check(module, False, f"does not load: {error}", "Reinstall it.")


def open_device(connection: Connection, overrides: Overrides = NO_OVERRIDES) -> Source:
    drivers = entry_points(group="rtscreen.drivers")
    if connection.device.lower() not in drivers.names:
        known = ", ".join(sorted(drivers.names))
        raise UserError(f"there is no device {connection.device}. Choose one of: {known}.")
    return drivers[connection.device.lower()].load()(connection, overrides)
