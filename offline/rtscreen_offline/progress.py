"""Progress bars, on standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

from rtscreen.escaping import printable

T = TypeVar("T")

REDRAW_SECONDS = 0.25


@contextmanager
def bar(what: str, total: float) -> Iterator[Callable[[float], None]]:
    """Shows a bar, and yields the function that sets how much of `total` is done."""
    console, drawn = Console(stderr=True), 0.0

    def show(done: float) -> None:
        nonlocal drawn
        due = time.monotonic() > drawn + REDRAW_SECONDS
        progress.update(task, completed=done, refresh=due)
        drawn = time.monotonic() if due else drawn

    # A thread that redraws the bar would make it unsafe to fork workers.
    with Progress(console=console, auto_refresh=False, speed_estimate_period=600) as progress:
        task = progress.add_task(escape(f"{what:<10}"), total=total)
        yield show


def say(message: str) -> None:
    """Prints a line among the bars, for what a command's result has no place for."""
    print(printable(message), file=sys.stderr, flush=True)


def track(items: Iterable[T], what: str, total: int) -> Iterator[T]:
    with bar(what, total) as show:
        for done, item in enumerate(items, 1):
            yield item
            show(done)
