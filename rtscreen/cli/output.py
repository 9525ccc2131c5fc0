"""Printing events, as JSON lines or plain ones."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from rtscreen.escaping import printable

if TYPE_CHECKING:
    from rtscreen.events import Event


def tell(message: str) -> None:
    """Print a message for the operator on standard error, so that it never mixes with JSON."""
    print(printable(message), file=sys.stderr, flush=True)


def print_json(value: object, *, flush: bool = True) -> None:
    from msgspec.json import encode

    sys.stdout.buffer.write(encode(value) + b"\n")
    if flush:
        sys.stdout.buffer.flush()


def print_lines(lines: Iterable[str]) -> None:
    print("\n".join(map(printable, lines)), flush=True)


def print_event(
    event: "Event", *, json: bool, show_unvalidated: bool = False, flush: bool = True
) -> None:
    from rtscreen.dashboard.plain_text import lines

    if json:
        print_json(event, flush=flush)
    elif text := lines(event, show_unvalidated):
        print("\n".join(text), flush=flush)
