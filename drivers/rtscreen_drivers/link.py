"""What a device family provides: a connection that opens, gives rows and may break."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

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
