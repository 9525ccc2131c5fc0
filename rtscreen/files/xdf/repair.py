"""Removes the half chunk that a crash leaves at the end of a session's recording."""

import os
import re
import time
from pathlib import Path

from rtscreen.files.xdf.index import index

WRITTEN_WITHIN = 0.5  # seconds; a recorder that is alive has finished its chunk by then
# As the recorder begins them: a length, the tag of samples or a footer, and one of its streams.
_CHUNK = re.compile(rb"\x04....[\x03\x06]\x00[\x01\x02]\x00\x00\x00[\x04<]", re.DOTALL)


def trim(path: Path) -> str | None:
    """Remove a trailing half chunk, which pyxdf misreads, and return a notice if there was one."""
    size = path.stat().st_size
    rest, _ = index(path)
    if not rest:
        return None
    time.sleep(WRITTEN_WITHIN)  # another user or computer may still be recording to it
    if path.stat().st_size != size:
        return None
    with path.open("rb") as file:
        file.seek(size - rest)
        if _CHUNK.search(file.read(), 1):
            return (
                f"{path.name} is damaged at byte {size - rest}. It is left as it is, "
                "and only the signal before that can be read."
            )
    os.truncate(path, size - rest)
    return f"A crash left half a chunk ({rest} bytes) at the end of {path.name}; it was removed."
