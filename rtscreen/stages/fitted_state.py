"""Stores what a stage fitted, so that screening a session reproduces its live scores."""

from pathlib import Path

import numpy as np

from rtscreen.atomic import atomic_path
from rtscreen.values import Array


class FittedState:
    """A live session writes to its folder, and `screen` only reads it. A plain file has none."""

    def __init__(self, folder: Path | None = None, *, writable: bool = False) -> None:
        self.folder, self.live = folder, writable

    def recall(self, name: str) -> Array | None:
        if self.folder is None or not (path := self.folder / f"{name}.npy").is_file():
            return None
        return np.load(path)

    def keep(self, name: str, values: Array) -> None:
        if self.folder is not None and self.live:
            with atomic_path(self.folder / f"{name}.npy") as path, path.open("wb") as file:
                np.save(file, values)
