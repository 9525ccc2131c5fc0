"""ICA made causal: fitted once on the first seconds, then applied as a fixed projection."""

import hashlib
import io
import os
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta

from rtscreen.errors import UserError
from rtscreen.stages import fast_ica as unmixing
from rtscreen.stages.fitted_state import FittedState
from rtscreen.stages.stage import StageSettings
from rtscreen.values import Array

# The fit skips each second in which an electrode is dead or off the head, but keeps blinks.
MIN_RMS_UV, MAX_PEAK_UV = 0.5, 1000.0
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


class Ica(StageSettings, frozen=True, tag="ica"):
    mixes = True

    seconds: Annotated[int, Meta(ge=5, le=300)] = 30
    components: Annotated[int, Meta(ge=2)] = 15
    most_removed: Annotated[int, Meta(ge=0)] = 6
    eyes: Annotated[tuple[str, ...], Meta(min_length=1)] = ("Fp1", "Fp2")  # stand in for EOG

    @property
    def learning_seconds(self) -> float:
        return self.seconds

    def arguments(self, electrodes: tuple[str, ...], sfreq: float) -> tuple[float, Array, int, int]:
        """Return the arguments that `cleaning` takes after the signal."""
        if missing := [name for name in self.eyes if name not in electrodes]:
            raise UserError(f"ICA looks for the eyes at {', '.join(missing)}: set its `eyes`.")
        eyes = np.array([electrodes.index(name) for name in self.eyes])
        return sfreq, eyes, self.components, self.most_removed

    def build(
        self, electrodes: tuple[str, ...], sfreq: float, fitted_state: FittedState
    ) -> "Cleaner":
        return Cleaner(self, electrodes, sfreq, fitted_state)

    def whole(self, signal: Array, electrodes: tuple[str, ...], sfreq: float) -> Array:
        second = round(sfreq)
        seconds = (signal[:, at : at + second] for at in range(0, signal.shape[1], second))
        clean = list(filter(_is_clean, seconds))
        if len(clean) < 5:
            return np.full_like(signal, np.nan)
        return unmixing.cleaning(np.hstack(clean), *self.arguments(electrodes, sfreq)) @ signal


def _is_clean(second: Array) -> bool:
    return second.std(axis=1).min() >= MIN_RMS_UV and np.abs(second).max() <= MAX_PEAK_UV


class Cleaner:
    """Applies ICA from the sample after its training data, however long the fit takes."""

    def __init__(
        self, settings: Ica, electrodes: tuple[str, ...], sfreq: float, fitted_state: FittedState
    ) -> None:
        self._settings, self._fitted_state = settings, fitted_state
        self._arguments = settings.arguments(electrodes, sfreq)
        self._second = round(sfreq)
        self._clean: list[Array] = []
        self._rest = np.empty((len(electrodes), 0))
        self._projection: Future[Array] | None = None

    def reset(self) -> None:
        """Drop the unfinished second. The fit stays, since the head is the same after a break."""
        self._rest = self._rest[:, :0]

    def push(self, signal: Array) -> Array:
        learnt = 0
        while self._projection is None and learnt < signal.shape[1]:
            piece = signal[:, learnt : learnt + self._second - self._rest.shape[1]]
            learnt += piece.shape[1]
            self._learn(piece)
        cleaned = np.empty_like(signal)
        cleaned[:, :learnt] = np.nan
        if self._projection is not None and learnt < signal.shape[1]:
            np.matmul(self._projection.result(), signal[:, learnt:], out=cleaned[:, learnt:])
        return cleaned

    def _learn(self, piece: Array) -> None:
        self._rest = np.hstack((self._rest, piece))
        if self._rest.shape[1] == self._second:
            if _is_clean(self._rest):
                self._clean.append(self._rest)
            self.reset()
        if len(self._clean) == self._settings.seconds:
            waiter = ThreadPoolExecutor(1, "ica")
            self._projection = waiter.submit(self._fit, np.hstack(self._clean))
            waiter.shutdown(wait=False)
            self._clean.clear()

    def _fit(self, signal: Array) -> Array:
        # The data's part of the name is coarse, so that the last bits of a filter cannot change it.
        sizes = np.log(signal.std(axis=1)).astype(np.float16).tobytes()
        key = hashlib.sha256(msgspec.json.encode(self._settings) + sizes).hexdigest()
        name = f"ica-{key[:16]}"
        projection = self._fitted_state.recall(name)
        if projection is None:
            fit = _cleaning_in_subprocess if self._fitted_state.live else unmixing.cleaning
            projection = fit(signal, *self._arguments)
            self._fitted_state.keep(name, projection)
        return projection


def _cleaning_in_subprocess(signal: Array, *arguments: float | Array) -> Array:
    """Fit in another process, since a busy thread would delay acquisition and other models."""
    given = io.BytesIO()
    np.savez(given, signal, *arguments)
    done = subprocess.run(
        [sys.executable, "-P", unmixing.__file__],
        input=given.getvalue(),
        capture_output=True,
        check=True,
        env=os.environ | ONE_THREAD,
        # Away from the terminal: Ctrl-C ends the session, which still scores its last window.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # the same, on Windows
    )
    return np.frombuffer(done.stdout).reshape(len(signal), len(signal))
