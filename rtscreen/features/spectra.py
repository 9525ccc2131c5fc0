"""The fatigue paper's features: Welch's spectrum, band powers, two ratios, and coherence."""

from typing import Annotated, Literal, get_args

import numpy as np
from msgspec import Meta
from numpy.lib.stride_tricks import sliding_window_view

from rtscreen.errors import UserError
from rtscreen.features.extractor import BANDS, Extractor, FeatureSettings
from rtscreen.features.periodogram import Periodogram
from rtscreen.values import Array

SEGMENT_SECONDS = 2.0
LOW_HZ, HIGH_HZ = 4.0, 30.0  # of the spectrum and the coherence, both included
EDGES = BANDS | {"delta": (0.5, 4.0)}
TINY = np.float32(1e-12)

Group = Literal["psd", "bands", "ratios", "coherence"]


class Spectra(FeatureSettings, frozen=True, tag="spectra"):
    """Gives the input `spectra`, (windows, values), which holds the chosen groups in order.

    psd: (electrodes, bins) in µV²/Hz. bands: (electrodes, 5) in µV². ratios: (electrodes, 2), alpha
    to theta and theta to beta. coherence: each pair's mean magnitude-squared coherence.
    """

    groups: Annotated[tuple[Group, ...], Meta(min_length=1)] = get_args(Group)
    log: bool = False  # of the powers and ratios, whose tails are long

    def build(self, electrodes: tuple[str, ...], sfreq: float, samples: int) -> Extractor:
        size = round(SEGMENT_SECONDS * sfreq)
        if samples < 2 * size:
            raise UserError(f"coherence needs windows of at least {2 * SEGMENT_SECONDS:g} s.")
        periodogram = Periodogram(sfreq, size, top_hz=EDGES["gamma"][1])
        hz = periodogram.hz
        kept = slice(hz.searchsorted(LOW_HZ), hz.searchsorted(HIGH_HZ, "right"))
        pairs = np.ravel_multi_index(np.triu_indices(len(electrodes), 1), (len(electrodes),) * 2)

        def extract(windows: Array) -> dict[str, Array]:
            count = len(windows)
            segments = sliding_window_view(windows.astype(np.float32), size, 2)[:, :, :: size // 2]
            # (windows, bins, electrodes, segments)
            spectra = np.ascontiguousarray(periodogram.transform(segments).transpose(0, 3, 1, 2))
            parts = spectra.view(np.float32)  # real and imaginary, side by side
            power = np.einsum("wbes,wbes->wbe", parts, parts)
            psd = power.swapaxes(1, 2) / spectra.shape[3]
            bands = periodogram.band_powers(psd, EDGES.values())
            unit = spectra[:, kept] * (1 / np.sqrt(power[:, kept, :, None] + TINY))
            coherence = (np.abs(unit @ unit.conj().swapaxes(2, 3)) ** 2).mean(axis=1)
            groups = {
                "psd": psd[..., kept],
                "bands": bands,
                "ratios": bands[..., 2:0:-1] / (bands[..., 1::2] + TINY),
                "coherence": coherence.reshape(count, -1).take(pairs, axis=1),
            }
            if self.log:
                groups |= {name: np.log(groups[name] + TINY) for name in ("psd", "bands", "ratios")}
            return {"spectra": np.hstack([groups[name].reshape(count, -1) for name in self.groups])}

        return extract
