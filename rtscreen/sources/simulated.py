"""A simulated headset. Its signal looks like resting EEG, and says nothing about anybody."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count

import numpy as np
from scipy.signal import butter

from rtscreen.layout.chunk import Chunk
from rtscreen.layout.header import SIMULATOR, Column, Header, Overrides
from rtscreen.layout.resolve import resolve
from rtscreen.sources.devices import Connection
from rtscreen.sources.playback import Playback
from rtscreen.stages.filter import Filter
from rtscreen.values import Array

ELECTRODES = ("Fp1", "Fpz", "Fp2", "C3", "C4", "Pz", "O1", "O2")
SFREQ = 250.0
BLINK_UV, BLINK_EVERY = 260.0, 23  # seconds


def simulate(
    electrodes: Sequence[str],
    sfreq: float,
    seed: int = 0,
    *,
    blinks: bool = True,
    effort: Callable[[], float] = lambda: 0.0,
) -> Iterator[Array]:
    """Yield second after second, (samples, electrodes) in µV: 1/f noise, alpha, mains, blinks.

    `effort`, from 0 to 1, is asked each second. It lowers the alpha, and adds frontal theta.
    """
    rng = np.random.default_rng(seed)
    size, width = round(sfreq), len(electrodes)
    alpha_gain = np.array([1.8 if name[0] in "OP" else 1.0 for name in electrodes])
    near_eyes = np.array([1.0 if name.startswith(("Fp", "AF")) else 0.1 for name in electrodes])
    offsets = rng.uniform(-500, 500, width)
    pole = np.exp(-2 * np.pi * 2.0 / sfreq)
    # The last column is the activity that all electrodes share.
    low_pass = Filter(np.array([[np.sqrt(1 - pole**2), 0, 0, 1, -pole, 0]]), width + 1)
    alpha = Filter(butter(2, (9, 11), "band", fs=sfreq, output="sos"), width + 1)
    theta = Filter(butter(2, (5, 7), "band", fs=sfreq, output="sos"), 1)
    before = 0.0
    for second in count():
        busy = np.linspace(before, before := effort(), size)[:, None]
        times = (second * size + np.arange(size))[:, None] / sfreq
        noise = rng.standard_normal((3, size, width + 1))
        slow, rhythm = low_pass.push(noise[0].T).T, alpha.push(noise[1].T * np.sqrt(sfreq / 4)).T
        signal = 4 * slow[:, :-1] + 5 * slow[:, -1:] + noise[2, :, :-1]
        signal += (2 * rhythm[:, :-1] + 5 * rhythm[:, -1:]) * alpha_gain * (1 - 0.5 * busy)
        if busy.any():
            waves = theta.push(rng.standard_normal((1, size)) * np.sqrt(sfreq / 4)).T
            signal += 4 * busy * waves * near_eyes
        signal += offsets + 3 * np.sin(2 * np.pi * 50 * times)
        if blinks:
            since = times % BLINK_EVERY - (BLINK_EVERY - 1.6)
            signal += BLINK_UV * np.exp(-0.5 * (since / 0.06) ** 2) * near_eyes
        yield signal


class Headset(Playback):
    """Its wearer's `effort`, and the speed of its clock, can be changed while it plays."""

    def __init__(
        self,
        overrides: Overrides,
        effort: Callable[[], float] = lambda: 0.0,
        electrodes: Sequence[str] = ELECTRODES,
    ) -> None:
        columns = tuple(Column(name, "microvolts", "EEG") for name in electrodes)
        header = Header("simulated headset", SFREQ, columns, "EEG", SIMULATOR)
        chunks = (
            Chunk(samples, second + np.arange(len(samples)) / SFREQ)
            for second, samples in enumerate(simulate(electrodes, SFREQ, effort=effort))
        )
        super().__init__(header, resolve(header, overrides), chunks)

    def set_speed(self, speed: float) -> None:
        self._speed = speed


def connect(connection: Connection, overrides: Overrides) -> Playback:
    return Headset(overrides)
