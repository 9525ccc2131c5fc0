"""The one import of pylsl, whose wheel lacks LSL's library on some platforms.

Without the library, whatever needs no LSL still works, and any use of LSL says how to get it.
"""

import time
from typing import TYPE_CHECKING, NoReturn

from rtscreen.errors import UserError

__all__ = ["FOUND", "MISSING", "REMEDY", "local_clock", "pylsl"]

MISSING = "LSL's library, liblsl, is missing or does not load here"
REMEDY = (
    "Install it, as with `conda install -c conda-forge liblsl`, and set PYLSL_LIB to the path of "
    "its file (liblsl.so, liblsl.dylib or lsl.dll)."
)


class _Missing:
    def __getattr__(self, name: str) -> NoReturn:
        raise UserError(f"{MISSING}. {REMEDY}")


try:
    import pylsl
except RuntimeError:
    if not TYPE_CHECKING:
        pylsl = _Missing()

FOUND = not isinstance(pylsl, _Missing)


def local_clock() -> float:
    """Return LSL's time. Without LSL no other program's stamps arrive, so any steady clock does."""
    return pylsl.local_clock() if FOUND else time.perf_counter()
