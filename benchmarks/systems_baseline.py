"""Anxiety, emotion and fatigue as a careful researcher writes them: vectorised scipy, eager torch.

Each takes one window of raw samples, (electrodes, samples), and gives the network's input. What
can be made once (filters, triangulations, indices) is.
"""

import numpy as np
import torch
from matplotlib import colormaps
from scipy import signal
from scipy.interpolate import CloughTocher2DInterpolator
from scipy.spatial import Delaunay

from rtscreen.features.extractor import BANDS
from rtscreen.features.grids import CELLS
from rtscreen.features.positions import position


class Filtering:
    def __init__(self, low, high, sfreq, electrodes):
        band = signal.butter(4, (low, high), "band", fs=sfreq, output="sos")
        self.sections = np.vstack((band, signal.tf2sos(*signal.iirnotch(50, 30, sfreq))))
        self.state = np.zeros((len(self.sections), len(electrodes), 2))
        self.sfreq = sfreq

    def filtered(self, window):
        window, self.state = signal.sosfilt(self.sections, window, zi=self.state)
        return window


class Anxiety(Filtering):
    def __init__(self, electrodes, sfreq):
        super().__init__(1, 45, sfreq, electrodes)
        self.taps = signal.firwin(331, BANDS["theta"], pass_zero=False, fs=sfreq)[None]
        self.mesh = Delaunay([position(name) for name in electrodes])
        self.pixels = np.meshgrid(*[np.linspace(-1.3, 1.3, 224)] * 2)
        self.colours = colormaps["jet"]

    def __call__(self, window):
        band = signal.fftconvolve(self.filtered(window), self.taps, "same", axes=1)
        image = CloughTocher2DInterpolator(self.mesh, np.mean(band**2, axis=1))(*self.pixels)
        image = (image - np.nanmin(image)) / (np.nanmax(image) - np.nanmin(image))
        return {"maps": self.colours(image)[None, ..., :3].transpose(0, 3, 1, 2)}


class Emotion(Filtering):
    def __init__(self, electrodes, sfreq):
        super().__init__(4, 45, sfreq, electrodes)
        self.bands = list(BANDS.values())[1:]
        self.filters = [signal.butter(4, b, "band", fs=sfreq, output="sos") for b in self.bands]
        self.cells = [CELLS[name] for name in electrodes]

    def __call__(self, window):
        window = self.filtered(window - window.mean(axis=0))
        hz, psd = signal.welch(window.reshape(len(window), 4, -1), self.sfreq, nperseg=64)
        psd = np.stack([psd[..., (hz >= low) & (hz < high)].sum(-1) for low, high in self.bands])
        frames = np.stack([signal.sosfiltfilt(sections, window) for sections in self.filters])
        frames = frames.reshape(4, len(window), 4, -1)
        entropy = 0.5 * np.log(2 * np.pi * np.e * frames.var(-1))
        strength = np.abs(np.fft.rfft(frames)[..., :32]).sum(-1)
        grids = np.zeros((4, 4, 3, 81))
        grids[..., self.cells] = np.stack((psd, entropy, strength)).transpose(3, 1, 0, 2)
        return {"grids": grids.reshape(4, 4, 3, 9, 9)}


class EmotionScm(Emotion):
    def __call__(self, window):
        tiles = super().__call__(window)["grids"].reshape(4, 2, 2, 3, 9, 9)
        return {"grids": tiles.transpose(0, 3, 1, 4, 2, 5).reshape(4, 3, 18, 18)}


class Fatigue(Filtering):
    """With scipy's own coherence, of all pairs in one call."""

    def __init__(self, electrodes, sfreq):
        super().__init__(1, 45, sfreq, electrodes)
        self.projection = np.eye(len(electrodes))
        self.pairs = np.triu_indices(len(electrodes), 1)
        self.welch = {"fs": sfreq, "nperseg": round(2 * sfreq)}

    def spectra(self, window):
        hz, psd = signal.welch(window, **self.welch)
        _, coherence = signal.coherence(*(window[side] for side in self.pairs), **self.welch)
        return hz, psd, coherence[:, (hz >= 4) & (hz <= 30)].mean(axis=1)

    def __call__(self, window):
        hz, psd, coherence = self.spectra(self.projection @ self.filtered(window))
        bands = [psd[:, (hz >= low) & (hz < high)].sum(1) * hz[1] for low, high in BANDS.values()]
        ratios = (bands[2] / bands[1], bands[1] / bands[3])
        kept = psd[:, (hz >= 4) & (hz <= 30)].ravel()
        return {"spectra": np.concatenate((kept, *bands, *ratios, coherence))}


class FatigueByHand(Fatigue):
    """With one spectrogram, and the coherence worked out from it."""

    def spectra(self, window):
        overlap = self.welch["nperseg"] // 2
        hz, _, parts = signal.spectrogram(
            window, window="hann", noverlap=overlap, mode="complex", **self.welch
        )
        hz, parts = hz[hz <= 45], parts[:, hz <= 45]
        psd, kept = np.mean(np.abs(parts) ** 2, axis=2), (hz >= 4) & (hz <= 30)
        first, second = (parts[:, kept][side] for side in self.pairs)
        shared = np.abs(np.mean(first * second.conj(), axis=2)) ** 2
        coherence = shared / (psd[:, kept][self.pairs[0]] * psd[:, kept][self.pairs[1]])
        return hz, 2 * psd, coherence.mean(axis=1)


def plain(network):
    """torch's usual GELU, which is its faster one."""
    for module in network.modules():
        if isinstance(module, torch.nn.GELU):
            module.approximate = "none"


@torch.inference_mode()
def score(network, inputs):
    inputs = {name: torch.from_numpy(values[None]).float() for name, values in inputs.items()}
    tokens = network.encode(network.scale(inputs))[:, None]
    return network.decide(tokens, torch.ones(1, 1)).windows.softmax(-1)
