"""What a competent user would assemble for live depression screening.

mne-lsl with a callback, MNE's Morlet transform, numpy descriptors, and the same network in eager
torch with its tokens kept. As a program, it prints a line for each window of a stream.
"""

import sys
import time

import numpy as np
import torch
from mne.time_frequency import tfr_array_morlet
from scipy.fft import dct, idct
from scipy.signal import resample_poly

from rtscreen.bundle.archive import read_bundle
from rtscreen.features.extractor import BANDS
from rtscreen_offline.bundling.pack import unpack

FREQUENCIES = np.arange(1.0, 46.0)
HZ = np.fft.rfftfreq(500, 1 / 250)
COSINE_HZ = np.arange(500) / 4


def descriptors(x):
    spectra = np.fft.rfft(np.vstack((x, x[[0, 2, 0]] - x[[1, 1, 2]])))
    columns = []
    for low, high in BANDS.values():
        band = spectra[:, (low <= HZ) & (high > HZ)]
        energy = np.mean(np.abs(band) ** 2, axis=1)
        power = np.log1p(energy)
        sides = (power[0] + power[2]) / 2
        lateral, central = power[2] - power[0], power[1] - sides
        asymmetry = [lateral, central, lateral / (2 * sides), central / (power[1] + sides)]
        cross = band[[0, 1, 0]] * band[[1, 2, 2]].conj()
        rho = cross.mean(axis=1) / np.sqrt(energy[[0, 1, 0]] * energy[[1, 2, 2]])
        locking = np.abs(np.mean(cross / np.abs(cross), axis=1))
        wpli = np.abs(cross.imag.sum(axis=1)) / np.abs(cross.imag).sum(axis=1)
        covariance = (band[:3] @ band[:3].conj().T).real
        values, vectors = np.linalg.eigh(3 * covariance / np.trace(covariance) + 1e-5 * np.eye(3))
        logarithm = (vectors * np.log(values) @ vectors.T)[np.triu_indices(3)]
        columns.append(
            np.hstack((power, asymmetry, abs(rho), abs(rho.imag), locking, wpli, logarithm))
        )
    return np.transpose(columns).ravel()


class Baseline:
    def __init__(self):
        torch.set_num_threads(1)
        recipe, self.network = unpack(read_bundle("depression"))
        self.power_scale = recipe.features.power_scale
        low, high = recipe.features.band_hz or (0, np.inf)
        self.kept = (low <= COSINE_HZ) & (high >= COSINE_HZ)
        self.tokens = []

    @torch.inference_mode()
    def score(self, window):
        """Of a filtered window, (3, 512) in µV."""
        x = resample_poly(window, 125, 128, axis=1)
        if np.abs(x).max() > 150 or x.std(axis=1).max() > 50:
            self.tokens = []
            return None
        x = idct(dct(x) * self.kept)
        x -= x.mean(axis=1, keepdims=True)
        x /= x.std()
        power = tfr_array_morlet(
            x[None], 250, FREQUENCIES, FREQUENCIES / 2, decim=8, output="power"
        )
        logged = torch.tensor(np.log1p(self.power_scale * power))
        maps = torch.nn.functional.adaptive_avg_pool2d(logged, (45, 32))
        inputs = {"maps": maps.float(), "descriptors": torch.tensor(descriptors(x))[None].float()}
        self.tokens = self.tokens[: len(self.tokens) % 8]
        self.tokens.append(self.network.encode(self.network.scale(inputs)))
        block = torch.stack(self.tokens, dim=1)
        logits = self.network.decide(block, torch.ones(block.shape[:2])).windows
        return logits[0, -1, 0].softmax(0)[1].item()


def main(name):
    from tests.support.mne_lsl import StreamLSL

    baseline, pending = Baseline(), []

    def callback(data, stamps, info):
        pending.extend(data)
        while len(pending) >= 512:
            print(
                '{"type":"window","score":',
                baseline.score(np.array(pending[:512]).T),
                "}",
                flush=True,
            )
            del pending[:512]
        return data, stamps

    stream = StreamLSL(4, name=name).connect(timeout=30)
    stream.filter(0.5, 45).notch_filter(50).add_callback(callback)
    time.sleep(3600)


if __name__ == "__main__":
    main(sys.argv[1])
