"""Times engines against each other, and remembers which one won on this machine."""

import hashlib
import os
import platform
import time
import timeit
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from rtscreen.atomic import write_whole
from rtscreen.engines.choice import Flavour
from rtscreen.engines.engine import Engine
from rtscreen.user_dirs import cache_folder

ROUNDS = 9
KEPT_SECONDS = 30 * 24 * 3600  # a new GPU or driver shows only by waking it, which takes time


def fastest(engines: Sequence[Engine]) -> Engine:
    """They take turns, so that they meet the same machine."""
    inputs = {name: np.ones(shape, np.float32) for name, shape in engines[0].shapes.items()}

    def seconds(engine: Engine) -> float:
        return timeit.timeit(lambda: engine.run(inputs), number=1)

    rounds = [list(map(seconds, engines)) for _ in range(ROUNDS)]
    return engines[int(np.median(rounds, axis=0).argmin())]


class Winner:
    """The name of the fastest engine for a graph. Without a cache to write to, there is none."""

    def __init__(self, graph: bytes, flavours: Sequence[Flavour]) -> None:
        specs = (find_spec(module) for module in ("onnxruntime", *(f.module for f in flavours)))
        # Installing a library again changes its date, and reading that imports nothing.
        installs = [(s.origin, Path(s.origin).stat().st_mtime) for s in specs if s and s.origin]
        machine = f"{platform.node()} {os.environ.get('CUDA_VISIBLE_DEVICES')} {installs}"
        self._name = f"fastest-{hashlib.sha256(machine.encode() + graph).hexdigest()[:24]}.txt"

    def recall(self) -> str | None:
        with suppress(OSError, ValueError):
            path = cache_folder("engines") / self._name
            if time.time() - path.stat().st_mtime < KEPT_SECONDS:
                return path.read_text("utf-8")
        return None

    def keep(self, engine: Engine) -> None:
        with suppress(OSError):
            write_whole(cache_folder("engines") / self._name, engine.name.encode())
