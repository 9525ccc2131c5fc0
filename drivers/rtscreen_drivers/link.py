"""What a device family provides: a connection that opens, gives rows and may break."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

from rtscreen.layout.header import Header
from rtscreen.values import Array


class Broken(Exception):
    """The connection is gone. The message says how."""


class Rows(NamedTuple):
    samples: Array  # (samples, columns), at least one
    marks: Sequence[tuple[int, str]] = ()  # each with its row


class Link(Protocol):
    def open(self) -> Header:
        """Connect and start the device, or raise UserError. It may be called again after close.

        The header's `sender` names the device, and each later call must open that one. A link
        that cannot know which device answered leaves it None, and is not opened again.
        """

    def pull(self, timeout: float) -> Rows | None:
        """Return all new rows as soon as there is one, or None at `timeout`. May raise Broken."""

    def close(self) -> None:
        """Release the device, in whatever state it is."""


@runtime_checkable
class Metered(Protocol):
    """What a link offers besides, if starting its device costs the user something."""

    def start(self) -> None:
        """Start the device that `open` described, or raise UserError.

        It is first called at the source's first read, so a session that is refused costs nothing.
        """
