"""Packs a model that passed its test into a bundle for one person and one headset."""

from collections.abc import Sequence

import numpy as np
from msgspec import to_builtins

from rtscreen.bundle.archive import Bundle
from rtscreen.bundle.manifest import FORMAT, Card, Manifest, Setup, Target
from rtscreen.bundle.metrics import PERSONAL, PersonalTest
from rtscreen.bundle.person import seal, seal_serial
from rtscreen.engines.onnx_runtime import OnnxRuntime
from rtscreen.files.recording import Recording
from rtscreen.layout.header import SIMULATOR
from rtscreen.personal.examples import Trial
from rtscreen.personal.learner import COVARIANCE, Exported, Learner
from rtscreen.scoring.context import Context
from rtscreen.scoring.self_test import measure
from rtscreen.verdicts.own_signal import own_signal

SETUP = "of the calibration"  # as in "the set-up of the calibration"


def pack(
    learner: Learner,
    model: Exported,
    trials: Sequence[Trial],
    recordings: Sequence[Recording],
    test: PersonalTest,
    target: str,
    participant: str,
) -> Bundle:
    graph, layout = learner.graph, recordings[0].layout
    serial = next(filter(None, (recording.header.serial for recording in recordings)), None)
    signals = [
        np.array([w.signal for t in trials if t.label == k for w in t.windows]) for k in (0, 1)
    ]
    setup = Setup(
        SETUP,
        layout.sfreq,
        graph.names,
        layout.device,
        layout.reference,
        people=1,
        montage=layout.names,
        serial=serial and seal_serial(serial),
        own_signal=own_signal(graph, signals),
    )
    parts = zip(test.conditions, test.blocks, test.clean_seconds, strict=True)
    data = " and ".join(f"{count} blocks of {name} ({time:g} s)" for name, count, time in parts)
    card = Card(
        f"Their own calibration: {data}.",
        1,
        "two neighbouring blocks left out at a time",
        {PERSONAL: to_builtins(test)},
    )
    context = Context(OnnxRuntime(model.onnx), model.context)
    manifest = Manifest(
        FORMAT,
        graph,
        learner.features,
        model.context,
        (Target(target, "state"),),
        (setup,),
        card,
        model.recipe or {"name": COVARIANCE},
        measure(graph, learner.features, context),
        layout.simulated or layout.device == SIMULATOR,
        seal(participant),
    )
    return Bundle(target, manifest, model.onnx, model.weights)
