"""The plain job, three ways. Each prints a line for each window of a stream.

The peers are at their cheapest: ezmsg's processors without its runtime, behind a blocking pull,
and mne-lsl with a callback in place of its documented loop.
"""

import sys
import time

import numpy as np
import pylsl

from rtscreen.features.extractor import BANDS
from rtscreen.sources.network import configure

LOW, HIGH, ORDER, SECONDS = 1.0, 45.0, 4, 2.0


def report(power):
    print(f'{{"type":"window","power":{power.sum():.6g}}}', flush=True)


def band_power(sfreq):
    """From (channels, samples) to (channels, bands)."""
    size = round(SECONDS * sfreq)
    taper, hz = np.hanning(size) / size, np.fft.rfftfreq(size, 1 / sfreq)
    hz = hz[hz <= HIGH]
    bands = np.array([(low <= hz) & (hz <= high) for low, high in BANDS.values()], float).T
    return lambda window: 2 * np.abs(np.fft.rfft(window * taper)[:, : len(hz)]) ** 2 @ bands


def with_rtscreen(name):
    """A session's source, ring and stages, with their checks for gaps and artefacts."""
    from rtscreen.layout.chunk import join
    from rtscreen.session.ring import Ring, RingReader
    from rtscreen.sources.lsl import LslSource
    from rtscreen.stages.filter import BandPass
    from rtscreen.stages.graph import Graph, GraphSettings

    source = LslSource(name)
    layout = source.layout
    ring = Ring.sized_for(layout.sfreq, len(source.header.columns))
    electrodes = tuple((electrode,) for electrode in layout.names)
    settings = GraphSettings(electrodes, layout.sfreq, SECONDS, (BandPass(LOW, HIGH, ORDER, ()),))
    reader, graph, power = (
        RingReader(ring, layout),
        Graph(settings, layout),
        band_power(layout.sfreq),
    )
    chunks, total, due = [], 0, reader.next_read(graph.due)
    while True:
        if (chunk := source.read_batch(0.1, due - total)) is not None:
            chunks.append(chunk)
            total += len(chunk.stamps)
            if total >= due:
                chunk, chunks = join(chunks), []
                ring.write(chunk, np.full(len(chunk.stamps), time.perf_counter()))
                for stretch in reader.read(last=False):
                    for window in graph.push(stretch):
                        report(power(window.signal))
                due = reader.next_read(graph.due)


def with_ezmsg(name):
    from ezmsg.sigproc.aggregate import AggregationFunction, RangedAggregateTransformer
    from ezmsg.sigproc.butterworthfilter import ButterworthFilterTransformer
    from ezmsg.sigproc.spectrum import SpectralTransform, SpectrumTransformer, WindowFunction
    from ezmsg.sigproc.window import WindowTransformer
    from ezmsg.util.messages.axisarray import AxisArray

    stream = pylsl.resolve_byprop("name", name)[0]
    inlet, sfreq = pylsl.StreamInlet(stream), stream.nominal_srate()
    band = ButterworthFilterTransformer(
        axis="time", order=ORDER, cuton=LOW, cutoff=HIGH, coef_type="sos"
    )
    window = WindowTransformer(
        axis="time", newaxis="win", window_dur=SECONDS, window_shift=SECONDS, zero_pad_until="none"
    )
    spectrum = SpectrumTransformer(
        axis="time", window=WindowFunction.HANNING, transform=SpectralTransform.REL_POWER
    )
    bands = RangedAggregateTransformer(
        axis="freq", bands=list(BANDS.values()), operation=AggregationFunction.SUM
    )
    while True:
        samples, stamps = inlet.pull_chunk(0.1, min_samples=1, as_numpy=True)
        if len(stamps):
            axes = {"time": AxisArray.TimeAxis(sfreq, stamps[0])}
            windows = window(band(AxisArray(samples, ["time", "ch"], axes)))
            if windows.data.size:
                for power in bands(spectrum(windows)).data:
                    report(power)


def with_mne_lsl(name):
    from tests.support.mne_lsl import StreamLSL

    stream = StreamLSL(SECONDS, name=name).connect(timeout=30)
    size, power, pending = (
        round(SECONDS * stream.info["sfreq"]),
        band_power(stream.info["sfreq"]),
        [],
    )

    def callback(data, stamps, info):
        pending.extend(data)
        while len(pending) >= size:
            report(power(np.array(pending[:size]).T))
            del pending[:size]
        return data, stamps

    stream.filter(LOW, HIGH).add_callback(callback)
    time.sleep(3600)


if __name__ == "__main__":
    configure()
    {"rtscreen": with_rtscreen, "ezmsg": with_ezmsg, "mne-lsl": with_mne_lsl}[sys.argv[1]](
        sys.argv[2]
    )
