"""The fatigue paper's features: Welch's spectrum, band powers, two ratios, and coherence."""

from typing import Annotated, Literal

import numpy as np
import scipy  # its parts load on first use, so that reading a manifest stays quick
from msgspec import Meta
from numpy.lib.stride_tricks import sliding_window_view

from rtscreen.errors import UserError
from rtscreen.features.extractor import BANDS, Extractor, FeatureSettings
from rtscreen.values import Array

SEGMENT_SECONDS = 2.0
LOW_HZ, HIGH_HZ = 4.0, 30.0  # of the spectrum and the coherence, both included
EDGES = BANDS | {"delta": (0.5, 4.0)}
TINY = np.float32(1e-12)

Group = Literal["psd", "bands", "ratios", "coherence"]


class Spectra(FeatureSettings, frozen=True, tag="spectra"):
    """`spectra`, (windows, values): the groups in their order.

    psd: (electrodes, bins) in µV²/Hz. bands: (electrodes, 5) in µV². ratios: (electrodes, 2), alpha
    to theta and theta to beta. coherence: each pair's mean magnitude-squared coherence.
    """

    groups: Annotated[tuple[Group, ...], Meta(min_length=1)] = (
        "psd",
        "bands",
        "ratios",
        "coherence",
    )
    log: bool = False  # of the powers and ratios, whose tails are long

    def build(self, electrodes: tuple[str, ...], sfreq: float, samples: int) -> Extractor:
        size = round(SEGMENT_SECONDS * sfreq)
        if samples < 2 * size:
            raise UserError(f"coherence needs windows of at least {2 * SEGMENT_SECONDS:g} s.")
        hz = scipy.fft.rfftfreq(size, 1 / sfreq)
        hz = hz[hz < EDGES["gamma"][1]]
        kept = slice(hz.searchsorted(LOW_HZ), hz.searchsorted(HIGH_HZ, "right"))
        low, high = np.array(list(EDGES.values())).T
        integrals = (hz[1] * ((hz[:, None] >= low) & (hz[:, None] < high))).astype(np.float32)
        segments = (samples - size) // (size // 2) + 1
        hann = scipy.signal.get_window("hann", size)
        taper = (hann * np.sqrt(2 / (sfreq * segments * (hann @ hann)))).astype(np.float32)
        leak = (
            scipy.fft.rfft(taper)[:2] / size
        )  # of a segment's mean: Hann spreads it over two bins only
        pairs = np.ravel_multi_index(np.triu_indices(len(electrodes), 1), (len(electrodes),) * 2)

        def extract(windows: Array) -> dict[str, Array]:
            count = len(windows)
            parts = sliding_window_view(windows.astype(np.float32), size, 2)[:, :, :: size // 2]
            spectra = scipy.fft.rfft(parts * taper)[..., : len(hz)]
            spectra[..., :2] -= parts.sum(axis=3, keepdims=True) * leak
            by_bin = np.ascontiguousarray(spectra.transpose(0, 3, 1, 2))
            real = by_bin.view(np.float32)  # (windows, bins, electrodes, 2 * segments)
            psd = np.einsum("wbes,wbes->wbe", real, real)
            bands = psd.swapaxes(1, 2) @ integrals
            unit = by_bin[:, kept] * (1 / np.sqrt(psd[:, kept, :, None] + TINY))
            cross = (
                (unit @ unit.conj().swapaxes(2, 3))
                .view(np.float32)
                .reshape(count, unit.shape[1], -1)
            )
            squares = np.einsum("wbp,wbp->wp", cross, cross) / unit.shape[1]
            groups = {
                "psd": psd[:, kept].swapaxes(1, 2),
                "bands": bands,
                "ratios": bands[..., 2:0:-1] / (bands[..., 1::2] + TINY),
                "coherence": (squares[:, ::2] + squares[:, 1::2]).take(pairs, axis=1),
            }
            if self.log:
                groups |= {name: np.log(groups[name] + TINY) for name in ("psd", "bands", "ratios")}
            return {"spectra": np.hstack([groups[name].reshape(count, -1) for name in self.groups])}

        return extract
