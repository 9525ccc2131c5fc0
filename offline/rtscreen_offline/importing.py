"""Imports large libraries in two thirds of the time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def many_imports() -> Iterator[None]:
    """Spares the garbage collector from searching new modules, again and again, for garbage."""
    if not gc.isenabled() or gc.get_freeze_count():  # the program has its own plans for it
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.unfreeze()  # together, they count everything as old without searching it
        gc.enable()
