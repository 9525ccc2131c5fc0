"""Each band's covariance between the electrodes, as a vector in tangent space."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from rtscreen.errors import UserError
from rtscreen.features.extractor import Extractor, FeatureSettings
from rtscreen.values import Array

TANGENT, MISSING = "tangent", "missing"  # the names of the two inputs
# Ordinary amplifier filters leave 4-27 Hz alone, so a model of these bands cannot learn them.
STEADY_BANDS = ((4.0, 8.0), (8.0, 13.0), (13.0, 20.0), (20.0, 27.0))
TAPERED = 0.125  # of the window, at each end
TINY = 1e-12


class BandCovariances(FeatureSettings, frozen=True, tag="band-covariances"):
    """Gives `tangent`, (windows, bands * pairs), and `missing`, (windows, pairs).

    The pairs are the upper triangle of the electrodes' matrix. An electrode whose samples are all
    zero is bad: the logarithm is taken without it, and its pairs are zero. `missing` is 1 where
    both electrodes of a pair are bad, and so on the diagonal for each bad one.
    """

    scale_free = True

    bands_hz: Annotated[tuple[tuple[float, float], ...], Meta(min_length=1)] = STEADY_BANDS
    # Towards equal, unrelated electrodes. A short window has too few samples for a large cap.
    shrinkage: Annotated[float, Meta(gt=0, lt=1)] = 0.05

    def build(self, electrodes: tuple[str, ...], sfreq: float, samples: int) -> Extractor:
        hz = np.fft.rfftfreq(samples, 1 / sfreq)
        bins = [slice(*hz.searchsorted(band)) for band in self.bands_hz]
        if any(band.start >= band.stop for band in bins):
            raise UserError(f"each of features.bands_hz must be [low, high], below {hz[-1]:g} Hz.")
        ramp = np.minimum(np.arange(samples), np.arange(samples)[::-1]) / (samples - 1) / TAPERED
        taper = np.sin(np.minimum(ramp, 1) * np.pi / 2) ** 2  # Tukey's
        triangle = Triangle(len(electrodes))

        def extract(windows: Array) -> dict[str, Array]:
            good = np.count_nonzero(windows, axis=2) > 0
            spectra = np.fft.rfft(windows * taper)
            # By Parseval, a band's covariance is in proportion to its real cross-spectrum.
            parts = (spectra[..., band].copy().view(np.float64) for band in bins)
            covariances = np.stack([part @ part.swapaxes(1, 2) for part in parts], axis=1)
            power = np.trace(covariances, axis1=2, axis2=3) / good.sum(axis=1)[:, None] + TINY
            ridge = self.shrinkage * power[..., None, None] * np.eye(len(electrodes))
            tangent = triangle.tangent((1 - self.shrinkage) * covariances + ridge, good)
            rows, missing = tangent.reshape(len(windows), -1), triangle.both(~good)
            return {TANGENT: rows.astype(np.float32), MISSING: missing.astype(np.float32)}

        return extract


class Triangle:
    """Turns symmetric matrices into vectors of the same length in Frobenius's norm, and back."""

    def __init__(self, electrodes: int) -> None:
        self.size = electrodes
        self._rows, self._columns = np.triu_indices(electrodes)
        self.diagonal = self._rows == self._columns
        self._weights = np.where(self.diagonal, 1, np.sqrt(2))

    def both(self, chosen: Array) -> Array:
        """Return (..., pairs): whether both of a pair's electrodes are `chosen`."""
        return chosen[..., self._rows] & chosen[..., self._columns]

    def tangent(self, covariances: Array, good: Array) -> Array:
        """Map (windows, bands, electrodes, electrodes) to the tangent space at the identity.

        Only `good` electrodes, (windows, electrodes), take part. The mean of their logarithmic
        powers is taken off, so the amplifier's gain changes nothing.
        """
        kept = (good[:, :, None] & good[:, None])[:, None]
        values, vectors = np.linalg.eigh(np.where(kept, covariances, np.eye(self.size)))
        logs = np.log(values)
        matrices = (vectors * logs[..., None, :]) @ vectors.swapaxes(2, 3)
        level = logs.sum(axis=2).mean(axis=1) / good.sum(axis=1)
        upper = matrices[..., self._rows, self._columns] - level[:, None, None] * self.diagonal
        return upper * (self._weights * self.both(good))[:, None]

    def covariances(self, tangent: Array) -> Array:
        """Map (bands, pairs) back to (bands, electrodes, electrodes)."""
        matrices = np.zeros((len(tangent), self.size, self.size))
        matrices[:, self._rows, self._columns] = tangent / self._weights
        values, vectors = np.linalg.eigh(matrices, UPLO="U")
        return (vectors * np.exp(values)[:, None]) @ vectors.swapaxes(1, 2)
