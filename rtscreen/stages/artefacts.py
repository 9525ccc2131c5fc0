"""Finds blinks, muscle, movement, pops and dead inputs, electrode by electrode.

Each second is judged with the second before and the one after it, and against the electrode's own
last half minute. Every filter here is blind to mains and to an offset, and all but the pops' to
alpha, so none of these is an artefact.
"""

from collections.abc import Sequence
from functools import cache, reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rtscreen.layout.electrodes import read_label
from rtscreen.values import Array

SFREQ, TICKS = 128, 16  # samples and verdicts in a second
KINDS = ("flat", "blink", "pop", "movement", "muscle")  # a code is 1 + the index; 0 is clean
REMEMBERED = 31  # seconds
# Each limit is in µV, and then in multiples of the electrode's usual size. Both must be passed.
BLINK, BLINK_SPREAD, MOVEMENT, MUSCLE = (28.0, 3.3), (10.0, 2.0), (60.0, 8.0), (6.0, 3.0)
ALWAYS_BLINK_UV, ALWAYS_MOVEMENT_UV, ALWAYS_MUSCLE_UV = 60.0, 150.0, 14.0
POP_UV, POP_TIMES, FLAT_UV = 50.0, 8.0, 0.1  # steps over 1/64 s; times the second's mean step
USUAL_STEP_UV = 4.0  # what the median electrode's mean step is taken to be, for raw counts


class Detector:
    def __init__(
        self, names: Sequence[str], reference: str | None = None, *, calibrated: bool = True
    ) -> None:
        self._eyes, self._calibrated = _near_eyes(names, reference), calibrated
        self._history = np.full((REMEMBERED - 1, 5, len(names)), np.nan, np.float32)

    def judge(self, signal: Array) -> Array:
        """Judge (electrodes, samples) of whole seconds, but for the first and the last.

        Returns codes, as (seconds, electrodes, TICKS).
        """
        seconds = signal.reshape(len(signal), -1, SFREQ).swapaxes(0, 1)
        level = seconds[1:-1, :, :1]
        around = np.empty((*level.shape[:2], 3, SFREQ), np.float32)
        for at, part in enumerate((seconds[:-2], seconds[1:-1], seconds[2:])):
            np.subtract(part, level, out=around[:, :, at], casting="same_kind")
        rows, (smoothing, quick) = around.reshape(-1, 3 * SFREQ), _filters()
        slow = (rows @ smoothing).reshape(*level.shape[:2], -1)  # from -0.75 to 1.75 s
        both = (rows[:, SFREQ - 24 : 2 * SFREQ + 24] @ quick).reshape(*level.shape[:2], 2, 4, -1)
        fast = np.sqrt(np.vecdot(both[:, :, 0], both[:, :, 0]) / both.shape[-1])  # by quarter
        steps = np.abs(both[:, :, 1])
        quarter_steps = np.einsum("seqt->seq", steps) / steps.shape[-1]
        step = quarter_steps.mean(axis=2)
        rise, fall = slow[..., 4:-4] - slow[..., :-8], slow[..., 4:-4] - slow[..., 8:]
        # Over an eighth of a second, a quick blink stands out from a wandering baseline.
        brief = slow[..., 4:-4] - slow[..., 2:-6], slow[..., 4:-4] - slow[..., 6:-2]
        bend, swing = np.abs(rise + fall) / 2, rise - fall  # from -0.5 to 1.5 s
        still = quarter_steps < (FLAT_UV if self._calibrated else 1e-3 * step[..., None] + 1e-12)
        # Eyes that blink every second still leave its quieter half to learn from.
        bends = (2 * np.sort(each)[..., 12] for each in (bend, np.abs(brief[0] + brief[1]) / 2))
        sizes = np.stack((*bends, swing.mean(axis=2), fast.mean(axis=2), step), axis=1)
        usual = self._usual(np.where(still.any(axis=2)[:, None], np.nan, sizes))
        usual_bend, usual_brief, drift, usual_fast, usual_step = usual.swapaxes(0, 1)[..., None]
        uv: Array | float = 1.0  # in the signal's unit
        if not self._calibrated:
            uv = _median(np.where(usual_step > 0, usual_step, np.nan)[..., 0])[:, None, None]
            uv = uv / USUAL_STEP_UV

        def limit(limits: tuple[float, float], size: Array) -> Array:
            return np.maximum(limits[0] * uv, limits[1] * size)

        large = np.minimum(limit(MOVEMENT, usual_bend), ALWAYS_MOVEMENT_UV * uv)
        moved = (bend > large) | (np.abs(swing - drift) > 2 * large)
        moved |= step[..., None] > ALWAYS_MOVEMENT_UV * uv
        tense = fast > np.minimum(limit(MUSCLE, usual_fast), ALWAYS_MUSCLE_UV * uv)
        popped = steps > np.maximum(POP_UV * uv, POP_TIMES * step[..., None])[..., None]
        eyes = self._eyes

        def height(rise: Array, fall: Array, size: Array) -> Array:
            """Return the lower flank of each bump near the eyes, as a multiple of the limit."""
            rise, fall = rise[:, eyes], fall[:, eyes]
            least = np.minimum(limit(BLINK, size), ALWAYS_BLINK_UV * uv)[:, eyes] + 1e-30
            return np.minimum(np.abs(rise), np.abs(fall)) * (rise * fall > 0) / least

        bump = np.maximum(height(rise, fall, usual_bend), height(*brief, usual_brief))
        # A dead or a wild electrode is no witness, so it neither hides blinks nor makes them up.
        sound = ~(still.any(axis=2, keepdims=True) | (usual_bend > ALWAYS_BLINK_UV * uv))[:, eyes]
        bump *= sound
        witnesses = np.clip(sound.sum(axis=1), 1, 2)
        blink = (bump.max(axis=1) > 1) & ((bump > 0.7).sum(axis=1) >= witnesses)
        blinked = blink[:, None] & (bend > limit(BLINK_SPREAD, usual_bend))
        blinked[:, eyes] |= bump > np.where(blink[:, None], 0.7, 1.5)

        pop = popped.any(axis=3)
        moved, near_blink = _widen(moved, 4), _widen(blinked, 8)
        blinked = _widen(blinked, 4) | (moved & near_blink)  # a large blink's flanks
        halves = (moved & ~near_blink).reshape(*level.shape[:2], 2, -1).any(axis=3)
        found = (still, blinked, pop, halves, tense)
        codes = np.zeros((*level.shape[:2], TICKS), np.uint8)
        for code, mask in reversed(list(enumerate(found, 1))):
            codes[mask.repeat(TICKS // mask.shape[2], axis=2)] = code
        return codes

    def _usual(self, sizes: Array) -> Array:
        """Return the running median of (seconds, sizes, electrodes), over the live seconds."""
        history = np.concatenate((self._history, sizes))
        self._history = history[len(sizes) :].copy()
        return _median(sliding_window_view(history, REMEMBERED, axis=0))


def _median(values: Array) -> Array:
    """Return the lower median along the last axis, without NaNs; 0 where there are only NaNs."""
    ordered = np.sort(np.array(values, order="C"))
    middle = np.maximum(np.count_nonzero(ordered == ordered, axis=-1, keepdims=True) - 1, 0) // 2
    return np.nan_to_num(np.take_along_axis(ordered, middle, axis=-1)[..., 0])


def _widen(mask: Array, ticks: int) -> Array:
    """Widen the marks in two seconds of ticks, and return the middle second."""
    first = TICKS // 2
    shifts = range(first - ticks, first + ticks + 1)
    return reduce(np.logical_or, (mask[..., shift : shift + TICKS] for shift in shifts))


def _near_eyes(names: Sequence[str], reference: str | None) -> list[int]:
    """Return the electrodes that show blinks. A reference on the forehead puts them on all."""
    everywhere = list(range(len(names)))
    if (reference or "").startswith(("Fp", "AF", "Nz")) or not any(map(read_label, names)):
        return everywhere
    for rows in (("Fp", "AF"), ("Fz", "F1", "F2", "F3", "F4", "F7", "F8")):
        if front := [i for i in everywhere if names[i].startswith(rows)]:
            return front
    return everywhere


@cache
def _filters() -> tuple[Array, Array]:
    """Return, as matrices, the filter below 6 Hz; and those for 24 to 42 Hz and for steps."""
    zeros = [np.array([1, -2 * np.cos(2 * np.pi * hz / SFREQ), 1]) for hz in (50, 50, 60, 60)]
    no_mains = reduce(np.convolve, zeros)
    no_mains /= no_mains.sum()
    smoothing = reduce(np.convolve, (no_mains, np.ones(12) / 12, np.ones(14) / 14))
    times = np.arange(-20, 21) / SFREQ
    band = np.convolve(
        no_mains, np.kaiser(41, 5) * np.sinc(18 * times) * np.cos(66 * np.pi * times)
    )
    band -= band.mean()
    band /= np.sqrt(np.sum(np.abs(np.fft.rfft(band, SFREQ)) ** 2) / 18)  # as much noise as 18 Hz
    step = np.convolve(no_mains, [1, 0, -1])

    def matrix(kernel: Array, samples: int, centres: range) -> Array:
        taps = np.arange(samples)[:, None] - np.array(centres) + len(kernel) // 2
        return np.pad(kernel, 1).take(taps + 1, mode="clip").astype(np.float32)

    quick = [matrix(kernel, SFREQ + 48, range(24, SFREQ + 24, 2)) for kernel in (band, step)]
    return matrix(smoothing, 3 * SFREQ, range(36, 3 * SFREQ - 32, 8)), np.hstack(quick)
