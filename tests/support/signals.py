from itertools import islice

import edfio
import numpy as np

from rtscreen.events import Gap, Settled, Summary, Window
from rtscreen.files.xdf.writer import Recorder
from rtscreen.layout.chunk import Chunk
from rtscreen.layout.header import Column, Electrode, Header, Layout
from rtscreen.layout.resolve import resolve
from rtscreen.sources.simulated import simulate

FRONTAL = ("Fp1", "Fz", "Fp2")
CAP = tuple("Fp1 Fp2 F7 F3 Fz F4 F8 T7 C3 Cz C4 T8 P7 P3 Pz P4 P8 O1 O2".split())  # noqa: SIM905


def eeg(seconds, names=FRONTAL, sfreq=256.0, seed=0, blinks=False):
    """(samples, electrodes) in µV."""
    return np.vstack(list(islice(simulate(names, sfreq, seed, blinks=blinks), seconds)))


def stamped(samples, sfreq=256.0, start=1000.0):
    return Chunk(samples, start + np.arange(len(samples)) / sfreq)


def plain_layout(names=FRONTAL, sfreq=256.0, **fields):
    return Layout(sfreq, tuple(map(Electrode, names, range(len(names)))), **fields)


def plain_header(names=FRONTAL, sfreq=256.0, unit="uV"):
    return Header("test", sfreq, tuple(Column(name, unit) for name in names))


def write_edf(path, samples, labels=FRONTAL, sfreq=256.0, unit="uV", annotations=()):
    signals = [
        edfio.EdfSignal(column, sfreq, label=label, physical_dimension=unit)
        for column, label in zip(samples.T, labels, strict=True)
    ]
    notes = [edfio.EdfAnnotation(onset, None, text) for onset, text in annotations]
    edfio.Edf(signals, annotations=notes or None).write(path)
    return path


def write_xdf(path, chunk, names=FRONTAL, sfreq=256.0):
    header = plain_header(names, sfreq)
    recorder = Recorder(path, header, resolve(header))
    recorder.write(chunk)
    recorder.close()
    return path


def of(kind, events):
    return [event for event in events if isinstance(event, kind)]


def assert_same_results(found, expected, tolerance=1e-4):
    """The same windows, blocks and gaps, and the same scores within the tolerance."""

    def shape(events):
        return (
            [(w.index, round(w.start, 4), w.reason) for w in of(Window, events)],
            [block.indices for block in of(Settled, events)],
            [(round(gap.start, 4), round(gap.seconds, 4)) for gap in of(Gap, events)],
        )

    def scores(events):
        return np.hstack(
            [list(window.scores.values()) for window in of(Window, events)]
            + [np.ravel(list(block.scores.values())) for block in of(Settled, events)]
            + [outcome.score for s in of(Summary, events) for outcome in s.targets.values()]
        )

    assert shape(found) == shape(expected)
    assert of(Settled, expected), "nothing was scored, so nothing was compared"
    np.testing.assert_allclose(scores(found), scores(expected), atol=tolerance, rtol=0)
