"""Where a stage keeps what it fitted, so that a session screens again as it ran."""

from pathlib import Path
from threading import get_ident

import numpy as np

from rtscreen.values import Array


class FittedState:
    """A live session writes to its folder; screening that folder only reads. A file has none."""

    def __init__(self, folder: Path | None = None, *, writable: bool = False) -> None:
        self.folder, self.live = folder, writable

    def recall(self, name: str) -> Array | None:
        if self.folder is None or not (path := self.folder / f"{name}.npy").is_file():
            return None
        return np.load(path)

    def keep(self, name: str, values: Array) -> None:
        if self.folder is not None and self.live:
            partial = self.folder / f"{name}.{get_ident()}.npy"  # two models may fit alike
            partial.touch(0o600)
            np.save(partial, values)
            partial.replace(self.folder / f"{name}.npy")
