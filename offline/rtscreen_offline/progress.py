"""Progress bars, on standard error."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich import progress
from rich.console import Console

T = TypeVar("T")


def track(items: Iterable[T], what: str, total: int) -> Iterator[T]:
    yield from progress.track(items, f"{what:<10}", total, console=Console(stderr=True))
