"""Timing a bundle on this machine, with a simulated signal."""

import math
import tempfile
import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np
import psutil

from rtscreen.blas import one_blas_thread
from rtscreen.errors import UserError
from rtscreen.events import Window
from rtscreen.layout.chunk import Chunk
from rtscreen.layout.header import Column, Electrode, Header, Layout
from rtscreen.scoring.context import Context
from rtscreen.scoring.model import Model, load_model
from rtscreen.session.session import Session
from rtscreen.session.settings import SessionSettings
from rtscreen.sources.playback import Playback
from rtscreen.sources.simulated import simulate
from rtscreen.stages.graph import Graph, GraphSettings
from rtscreen.stages.timeline import Timeline
from rtscreen.values import Value

STAGES = ("timeline", "filters", "features", "network")
REST = 0.03  # seconds between windows: at the bedside a core is idle before each, and so is slower
IDLE_SECONDS = 2.0
POOL = 60  # seconds of simulated signal, which then repeat
LOAD = 0.5  # of the cores: beyond it, beds queue for them and latency climbs


class Timing(Value, frozen=True):
    model: str
    engine: str
    channels: int
    sfreq: float
    window_seconds: float
    windows: int
    stages_ms: dict[str, float]  # the median for a window
    latency_ms: dict[str, float]  # in a session: from a window's last sample to its score
    cpu_percent: float  # of one core, for one bed
    megabytes: float  # for one bed
    cores: int
    beds: int  # an estimate
    limit: str  # what runs out first: cpu or memory


def bench(
    model: str | Path = "depression",
    *,
    engine: str = "auto",
    sfreq: float | None = None,
    windows: int = 100,
) -> Timing:
    """Time a model here. `sfreq` is the amplifier's rate, and by default the model's."""
    if not 1 <= windows <= 100_000:
        raise UserError(f"--windows must be from 1 to 100,000, not {windows}.")
    if sfreq is not None and not (50 <= sfreq <= 50_000 and sfreq == round(sfreq)):
        raise UserError(f"--sfreq must be a whole number from 50 to 50,000, not {sfreq:g}.")
    loaded = load_model(model, engine)
    graph = loaded.manifest.graph
    electrodes = tuple(map(Electrode, graph.names, range(len(graph.names))))
    layout = Layout(float(round(sfreq or graph.sfreq)), electrodes)
    with one_blas_thread():
        stages = np.median(list(islice(_stage_seconds(loaded, layout), min(windows, 20))), axis=0)
    speed = graph.seconds / (REST + 2 * stages.sum())
    latencies, idle = _live(loaded, layout, speed, windows), _idle_share(layout)
    share, process = idle + stages.sum() / graph.seconds, psutil.Process()
    size = process.memory_info().rss
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()
    room = {"cpu": LOAD * cores / share, "memory": 1 + psutil.virtual_memory().available / size}
    limit = min(room, key=room.__getitem__)
    return Timing(
        loaded.name,
        loaded.engine.name,
        len(electrodes),
        layout.sfreq,
        graph.seconds,
        len(latencies),
        {name: round(1e3 * float(s), 3) for name, s in zip(STAGES, stages, strict=True)},
        {f"p{p}": round(float(np.percentile(latencies, p)), 3) for p in (50, 95, 99)},
        round(100 * float(share), 2),
        round(size / 1e6),
        cores,
        math.floor(room[limit]),
        limit,
    )


def _chunks(layout: Layout, seconds: float) -> Iterator[Chunk]:
    """Yield chunks for ever. The signal is simulated first, so that this is not timed."""
    signal = np.vstack(list(islice(simulate(layout.names, layout.sfreq, blinks=False), POOL)))
    size = round(seconds * layout.sfreq)
    for first in count(0, size):
        rows = np.arange(first, first + size)
        yield Chunk(signal.take(rows, axis=0, mode="wrap"), rows / layout.sfreq)


def _patience(settings: GraphSettings) -> float:
    """Return the seconds of signal within which a window should be usable."""
    return settings.settling_seconds + 2 * settings.learning_seconds + POOL + 3 * settings.seconds


def _stage_seconds(model: Model, layout: Layout) -> Iterator[list[float]]:
    """Yield the seconds that each stage takes, for each usable window."""
    manifest, settings = model.manifest, model.manifest.graph
    timeline, graph = Timeline(layout), Graph(settings, layout)
    extract = manifest.features.build(settings.names, settings.sfreq, settings.samples)
    context = Context(model.engine, manifest.context)
    scored = 0.0
    for chunk in _chunks(layout, settings.seconds):
        if chunk.stamps[0] - scored > _patience(settings):
            raise UserError(f"the gate of {model.name} rejects the simulated signal.")
        time.sleep(REST * bool(scored))
        moments = [time.perf_counter()]
        stretches = timeline.push(chunk)
        moments.append(time.perf_counter())
        usable = [w.signal for part in stretches for w in graph.push(part) if w.reason is None]
        moments.append(time.perf_counter())
        if usable:
            features = extract(usable[-1][None])
            moments.append(time.perf_counter())
            context.step(features, 0)
            scored = chunk.stamps[-1]
            yield np.diff([*moments, time.perf_counter()]).tolist()


def _source(layout: Layout, seconds: float, speed: float) -> Playback:
    header = Header("bench", layout.sfreq, tuple(Column(name, "uV") for name in layout.names))
    return Playback(header, layout, _chunks(layout, seconds), speed)


def _live(model: Model, layout: Layout, speed: float, windows: int) -> list[float]:
    """Measure the latencies of a real session, recorder included, fed faster than real time."""
    graph = model.manifest.graph
    source = _source(layout, 10.5 * graph.seconds, speed)
    most = _patience(graph) + 2 * windows * graph.seconds
    with (
        tempfile.TemporaryDirectory() as folder,
        Session(source, [model], SessionSettings(out=folder, duration=most)) as session,
    ):
        scored = (e.latency_ms or 0.0 for e in session if isinstance(e, Window) and e.usable)
        return list(islice(scored, windows))


def _idle_share(layout: Layout) -> float:
    """Measure the share of a core that acquisition, recording and signal checks take."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Session(_source(layout, 2 * IDLE_SECONDS, 1.0), [], SessionSettings(out=folder)),
    ):
        time.sleep(0.5)
        before = time.process_time()
        time.sleep(IDLE_SECONDS)
        return (time.process_time() - before) / IDLE_SECONDS
