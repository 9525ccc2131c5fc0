"""Keeping a command at work when a standard stream is closed or loses its reader."""

import errno
import io
import os
import sys
from contextlib import suppress
from typing import TextIO


class _Remarks(io.TextIOWrapper):
    """Standard error. What nobody can read is dropped, and the command goes on."""

    def write(self, text: str) -> int:
        with suppress(OSError):
            super().write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            super().flush()


def prepare() -> None:
    """Point closed streams at the null device, or a recording could get their descriptor."""
    closed = [name for name in ("stdin", "stdout", "stderr") if getattr(sys, name) is None]
    for name in closed:
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.set_inheritable(nowhere, True)
        setattr(sys, name, os.fdopen(nowhere, "r" if name == "stdin" else "w", closefd=False))
    if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
        for stream in (sys.stdout, sys.stderr):  # a pipe or a file would get a lossy code page
            stream.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    sys.__stderr__ = sys.stderr  # type: ignore[misc, assignment]  # it owns the buffer
    sys.stderr = _Remarks(sys.stderr.buffer, sys.stderr.encoding, "replace", line_buffering=True)
    if "stdout" in closed:
        print("Standard output is closed, so nothing is printed there.", file=sys.stderr)


def discard(stream: TextIO) -> None:
    """Send this stream, and whatever is still buffered for it, to the null device."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, stream.fileno())
    os.close(nowhere)


def lost_reader(error: OSError) -> bool:
    """Return whether a pipe's reader has had enough, as `head` does."""
    on_windows = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return on_windows or isinstance(error, BrokenPipeError)


def flush_output() -> None:
    """Flush standard output now, since a failure during Python's exit prints a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        discard(sys.stdout)
        raise
