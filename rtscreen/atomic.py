"""Writes a file whole or not at all, and readable only by its owner."""

import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path


@contextmanager
def atomic_path(path: Path, *, overwrite: bool = True) -> Iterator[Path]:
    """Yield an empty temporary file beside `path`, which becomes `path` if the block succeeds.

    With `overwrite=False`, an existing `path` raises FileExistsError before the block starts.
    """
    temporary = path.with_name(f".{secrets.token_hex(8)}.partial")
    with ExitStack() as on_failure:
        for new in (temporary,) if overwrite else (path, temporary):
            new.touch(0o600, exist_ok=False)
            on_failure.callback(new.unlink, missing_ok=True)
        yield temporary
        temporary.replace(path)
        on_failure.pop_all()


def write_whole(path: Path, content: bytes) -> None:
    """Replace `path` with `content`. An interruption leaves the file as it was."""
    with atomic_path(path) as temporary:
        temporary.write_bytes(content)
