"""Signals whose spectrum is known, and the measures of an array."""

import numpy as np

from rtscreen.events import Artefact, Measures
from rtscreen.layout.chunk import Chunk
from rtscreen.scoring.measurer import Measurer
from rtscreen.stages.timeline import Timeline
from tests.support.signals import of, plain_layout

SITES = ("Fp1", "Fp2", "F3", "F4", "Cz", "O1", "O2")


def resting(seconds=90, count=7, sfreq=256.0, exponent=1.5, alpha_hz=10.0, alpha=10.0, seed=0):
    """(samples, electrodes): a power law, with a peak `alpha` times its height."""
    samples = round(seconds * sfreq)
    hz = np.fft.rfftfreq(samples, 1 / sfreq)
    density = (np.maximum(hz, 0.5) / 10) ** -exponent
    density *= alpha ** np.exp(-0.5 * (hz - alpha_hz) ** 2)
    white = np.fft.rfft(np.random.default_rng(seed).standard_normal((count, samples)))
    return np.fft.irfft(white * np.sqrt(density * sfreq / 2), samples).T.copy()


def sine(samples, hz, microvolts, sfreq=256.0):
    return microvolts * np.sin(2 * np.pi * hz * np.arange(len(samples)) / sfreq)[:, None]


def blink(samples, at, microvolts, sfreq=256.0):
    return microvolts * np.exp(-0.5 * ((np.arange(len(samples)) / sfreq - at) / 0.07) ** 2)[:, None]


def measured(samples, names=SITES, sfreq=256.0, *, chunk=10**9, layout=None, **options):
    layout = layout or plain_layout(names, sfreq)
    measurer, whole = Measurer(layout, **options), Chunk(samples, np.arange(len(samples)) / sfreq)
    chunks = (whole.part(first, first + chunk) for first in range(0, len(samples), chunk))
    events = [e for stretch in Timeline(layout).runs(chunks) for e in measurer.push(stretch)]
    return [*events, *measurer.finish(), *measurer.conclude()]


def measures(*arguments, **options):
    [event] = of(Measures, measured(*arguments, **options))
    return event


def artefacts(*arguments, **options):
    return of(Artefact, measured(*arguments, **options))
