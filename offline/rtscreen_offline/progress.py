"""Progress bars, on standard error."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

T = TypeVar("T")


@contextmanager
def bar(what: str, total: float) -> Iterator[Callable[[float], None]]:
    """Shows a bar, and yields the function that sets how much of `total` is done."""
    console = Console(stderr=True)
    with Progress(console=console, refresh_per_second=2, speed_estimate_period=600) as progress:
        task = progress.add_task(escape(f"{what:<10}"), total=total)
        yield lambda done: progress.update(task, completed=done)


def track(items: Iterable[T], what: str, total: int) -> Iterator[T]:
    with bar(what, total) as show:
        for done, item in enumerate(items, 1):
            yield item
            show(done)
