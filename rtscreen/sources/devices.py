"""Drivers, found as entry points of the group `rtscreen.drivers`."""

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


def open_device(connection: Connection, overrides: Overrides = NO_OVERRIDES) -> Source:
    drivers = entry_points(group="rtscreen.drivers")
    if connection.device not in drivers.names:
        known = ", ".join(sorted(drivers.names))
        raise UserError(f"there is no device {connection.device}. Choose one of: {known}.")
    return drivers[connection.device].load()(connection, overrides)
