"""Runs the fit in another process, so that it can neither delay nor end the recording."""

import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, cast

from rtscreen.bundle.archive import SUFFIX
from rtscreen.bundle.metrics import PersonalTest
from rtscreen.session.guided.plan import Lesson

PATIENCE = 300.0  # seconds that a fit may take
PATIENCE_AFTER_STOP = 30.0  # and for which it may hold up the session's end


class Order(NamedTuple):
    """What to fit, and for whom."""

    folder: Path
    lesson: Lesson
    participant: str

    @property
    def bundle(self) -> Path:
        return self.folder / f"{self.lesson.target}{SUFFIX}"


class FitError(Exception):
    """The fit came to no result. The text says why."""


class Fitter:
    """The process starts at once, so that its imports are done before the last block ends."""

    def __init__(self, stopping: threading.Event) -> None:
        self._stopping = stopping
        # In a group of its own, it outlives Ctrl-C: the blocks that were sat through still count.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __package__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def fit(self, order: Order, samples: int) -> PersonalTest:
        """Fit on the recording's first `samples`, and write the bundle if the test is passed."""
        request: bytes | None = pickle.dumps((order, samples))
        deadline, answer = time.monotonic() + PATIENCE, None
        while answer is None:
            if self._stopping.is_set():
                deadline = min(deadline, time.monotonic() + PATIENCE_AFTER_STOP)
            if time.monotonic() > deadline:
                self.close()
                raise FitError("it took too long")
            with suppress(subprocess.TimeoutExpired):
                answer, _ = self._process.communicate(request, timeout=0.5)
            request = None
        if self._process.returncode or not answer:
            raise FitError(f"its process ended with status {self._process.returncode}")
        if isinstance(result := pickle.loads(answer), str):  # our own child wrote it
            raise FitError(result)
        return cast("PersonalTest", result)

    def close(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()
