"""A fixed synthetic signal, put through a model's whole path when it is exported and loaded."""

import numpy as np

from rtscreen.bundle.manifest import Manifest, Reference
from rtscreen.engines.engine import Engine
from rtscreen.features import AnyFeatures
from rtscreen.layout.header import Electrode, Layout
from rtscreen.scoring.context import Context
from rtscreen.stages.graph import Graph, GraphSettings
from rtscreen.stages.timeline import Contiguous
from rtscreen.values import Array

FEATURE_TOLERANCE = 1e-3  # of an input's root mean square


def _noise(*shape: int) -> Array:
    """Return noise in ±1. Bundles depend on it, so it uses raw bits that numpy never changes."""
    return np.random.PCG64(2016).random_raw(shape) / 2.0**63 - 1


def reference_features(
    graph: GraphSettings, features: AnyFeatures, windows: int
) -> dict[str, Array]:
    """Return the features of a raw signal with an offset, rhythms and mains, at another rate."""
    sfreq, count = graph.sfreq * 1.024, len(graph.names)
    seconds = graph.settling_seconds + graph.learning_seconds + (windows + 1) * graph.seconds
    times = np.arange(round(seconds * sfreq))[:, None] / sfreq
    noise = _noise(len(times), count + 1)
    samples = 4000 + 6 * noise[:, 1:] + 4 * noise[:, :1]
    for hz, microvolts in ((2.3, 8), (6.1, 5), (10.2, 9), (21.7, 3), (50, 4)):
        swell = 1 + 0.5 * np.sin(times * hz / 9)
        samples += microvolts * swell * np.sin(2 * np.pi * hz * times + np.arange(count) / hz)
    if graph.learning_seconds:
        # Sources that are plainly independent, and blinks: a fit then ends at one answer anywhere.
        bursts = np.sin(times * (1 + np.arange(count) / 5) + np.arange(count)) ** 8
        samples += 60 * bursts * np.sin(2 * np.pi * times * (5.3 + 0.9 * np.arange(count) % 13))
        samples += 200 * np.exp(-(((times % 2.7 - 1) / 0.08) ** 2)) / (1 + np.arange(count))
    layout = Layout(sfreq, tuple(map(Electrode, graph.names, range(count))))
    stretch = Contiguous(samples, times[:, 0], 0, 0.0, True, (), None)
    last = Graph(graph, layout).push(stretch)[-windows:]
    extract = features.build(graph.names, graph.sfreq, graph.samples)
    return extract(np.stack([window.signal for window in last]))


def probe(values: Array) -> tuple[float, ...]:
    """Summarise an input as its root mean square and four fixed projections of it."""
    flat = values.astype(np.float64).ravel()
    projections = _noise(4, len(flat)) @ flat / np.sqrt(len(flat))
    return (float(np.sqrt(np.mean(flat**2))), *projections.tolist())


def measure(graph: GraphSettings, features: AnyFeatures, context: Context) -> Reference:
    """Score the reference signal for one whole block of context and one window more."""
    inputs = reference_features(graph, features, context.size + 1)
    scores = np.concatenate([context.step(inputs, row) for row in range(context.size + 1)])
    probes = {name: probe(values) for name, values in inputs.items()}
    return Reference(probes, tuple(scores.ravel().tolist()))


def disagreement(manifest: Manifest, engine: Engine) -> str | None:
    """Say how this code and engine fail to reproduce the bundle's outputs, if they do."""
    expected = manifest.reference
    actual = measure(manifest.graph, manifest.features, Context(engine, manifest.context))
    for name, probes in actual.features.items():
        if not _miss(probes, expected.features.get(name, ())) <= FEATURE_TOLERANCE * probes[0]:
            return f"its input `{name}` comes out differently"
    miss = _miss(actual.scores, expected.scores)
    if not miss <= engine.tolerance:
        return f"its scores are off by {miss:.2g} on {engine.name} (allowed: {engine.tolerance:g})"
    return None


def _miss(actual: tuple[float, ...], expected: tuple[float, ...]) -> float:
    return np.abs(np.subtract(actual, expected)).max() if len(actual) == len(expected) else np.inf
