"""FastICA, and the choice of the components to remove.

A live session runs this file as a script, on standard input and output, so it needs only numpy.
"""

import io
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

ITERATIONS, TOLERANCE = 200, 1e-5
# FastICA divides each step by how far two sources are from Gaussian, and signs it by whether they
# are peaked or flat. Without a floor under the divisor and a ramp in the sign it does not converge
# on real EEG, and the last bit of a sample can change which components are removed.
MIN_CURVATURE, NEARLY_GAUSSIAN = 0.1, 0.03
EYE_CORRELATION, EYE_HZ, EYE_SHARE = 0.6, 5, 0.5  # eye sources have this share of power below 5 Hz
MUSCLE_HZ, BRAIN_HZ = (25, 40), (5, 20)  # muscle has more power in the first band
KURTOSIS = 8.0  # in excess of a Gaussian's


def fast_ica(signal: NDArray[Any], components: int) -> NDArray[Any]:
    """Return the unmixing matrix, (components, electrodes), of centred (electrodes, samples).

    This is symmetric FastICA with the log cosh contrast. Each iteration rotates every pair of
    sources by a Newton step.
    """
    samples = signal.shape[1]
    variances, axes = np.linalg.eigh(signal @ signal.T / samples)
    # An average reference, or two bridged electrodes, leave fewer sources than electrodes.
    count = min(components, int((variances > 1e-8 * variances[-1]).sum()))
    whitening = (axes[:, -count:] / np.sqrt(variances[-count:])).T
    white = whitening @ signal
    seeded = np.random.PCG64(123).random_raw((count, len(signal))) / 2.0**63 - 1
    rotation = _orthogonal(seeded @ axes[:, -count:])  # whatever signs LAPACK gave the axes
    for _ in range(ITERATIONS):
        sources = rotation @ white
        squashed = np.tanh(sources)
        moments = squashed @ sources.T / samples
        peakedness = 1 - np.vecdot(squashed, squashed) / samples - moments.diagonal()
        signs = np.clip(peakedness / NEARLY_GAUSSIAN, -1, 1)
        moments, sizes = signs[:, None] * moments, signs * peakedness
        turn = (moments.T - moments) / np.maximum(sizes + sizes[:, None], MIN_CURVATURE)
        rotation = _orthogonal(rotation + turn @ rotation)
        if np.abs(turn).max() < TOLERANCE:
            break
    return rotation @ whitening


def _orthogonal(matrix: NDArray[Any]) -> NDArray[Any]:
    left, _, right = np.linalg.svd(matrix)
    return left @ right


def cleaning(
    signal: NDArray[Any], sfreq: float, eyes: NDArray[Any], components: int, most: int
) -> NDArray[Any]:
    """Return the (electrodes, electrodes) projection that removes up to `most` artefacts.

    `eyes` are the rows that stand in for EOG.
    """
    signal = signal - signal.mean(axis=1, keepdims=True)
    unmixing = fast_ica(signal, components)
    sources = unmixing @ signal  # of unit variance, and uncorrelated
    patterns = signal @ sources.T / signal.shape[1]
    correlation = np.abs(patterns[eyes] / signal[eyes].std(axis=1, keepdims=True)).max(axis=0)
    frontal = np.isin(np.abs(patterns).argmax(axis=0), eyes)
    power, hz = np.abs(np.fft.rfft(sources)) ** 2, np.fft.rfftfreq(signal.shape[1], 1 / sfreq)
    muscle, brain = (power[:, (hz >= a) & (hz < b)].mean(axis=1) for a, b in (MUSCLE_HZ, BRAIN_HZ))
    kurtosis = np.mean(np.square(sources**2), axis=1) - 3
    slow = power[:, hz < EYE_HZ].sum(axis=1) >= EYE_SHARE * power.sum(axis=1)
    ocular = frontal * slow * correlation / EYE_CORRELATION
    worst = np.max([ocular, muscle / brain, kurtosis / KURTOSIS], axis=0)
    removed = [i for i in np.argsort(-worst)[:most] if worst[i] >= 1]
    return np.eye(len(signal)) - patterns[:, removed] @ unmixing[removed]


if __name__ == "__main__":
    given = np.load(io.BytesIO(sys.stdin.buffer.read()))
    sys.stdout.buffer.write(cleaning(*(given[name][()] for name in given.files)).tobytes())
