"""Writes a file whole or not at all, and readable only by its owner."""

import errno
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from rtscreen.user_dirs import new_private_file


@contextmanager
def atomic_path(path: Path, *, overwrite: bool = True) -> Iterator[Path]:
    """Yield an empty temporary file beside `path`, which becomes `path` if the block succeeds.

    With `overwrite=False`, an existing `path` raises FileExistsError before the block starts.
    """
    temporary = path.with_name(f".{secrets.token_hex(8)}.partial")
    with ExitStack() as on_failure:
        for new in (temporary,) if overwrite else (path, temporary):
            new_private_file(new)
            on_failure.callback(new.unlink, missing_ok=True)
        yield temporary
        _replace(temporary, path)
        on_failure.pop_all()


def _replace(temporary: Path, path: Path) -> None:
    """Windows cannot replace an open file, so wait a second for a reader or a virus scanner."""
    if sys.platform != "win32":
        temporary.replace(path)
    else:
        for _ in range(20):
            with suppress(PermissionError):
                temporary.replace(path)
                return
            time.sleep(0.05)
        cause = "it is read-only, or open in another program. Close it there, and try again"
        raise PermissionError(errno.EACCES, cause, str(path))


def write_whole(path: Path, content: bytes) -> None:
    """Replace `path` with `content`. An interruption leaves the file as it was."""
    with atomic_path(path) as temporary:
        temporary.write_bytes(content)
