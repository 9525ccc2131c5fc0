"""How many blinks are found, and how much clean signal is flagged with them.

    RTSCREEN_DATA=... python -m benchmarks.blinks

The detector's limits were set on Mumtaz2016 and on GB01 to GB12, so those are left out here.
Its test for quick blinks was added because it missed 5 of the labelled ones, so they flatter it.
"""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from rtscreen.events import Artefact
from rtscreen.files import open_recording
from rtscreen.layout.chunk import Picker
from rtscreen.layout.header import Electrode, Layout
from rtscreen.scoring.measurer import Measurer
from rtscreen.stages.filter import BandPass
from rtscreen.stages.gate import Gate
from rtscreen.stages.graph import Graph, GraphSettings
from rtscreen.stages.timeline import Contiguous
from rtscreen.values import Array

# Model-labelled from plots of AF3 and AF4, from 220 to 250 s, before the detector saw them.
LABELLED = {
    "GB22": (223.9, 243.1),
    "GB30": (224.4, 240.2, 245.5),
    "GB45": (235.2,),
    "GB52": (223.5, 225.3, 228.45, 237.0, 243.0),
    "GB76": (223.0, 236.7, 238.8, 247.3),
    "GB83": (229.25,),
}


def forehead(file: Path, start: float, stop: float) -> tuple[Layout, Array]:
    """Return the two electrodes nearest the eyes, as (samples, 2) in µV."""
    recording = open_recording(file)
    sfreq, every = recording.layout.sfreq, recording.layout.eeg
    chosen = [e for e in every if e.name in ("Fp1", "Fp2", "AF3", "AF4")]
    values = recording.contents.values(round(start * sfreq), round(stop * sfreq))
    layout = Layout(sfreq, tuple(Electrode(e.name, at) for at, e in enumerate(chosen)))
    return layout, Picker(chosen)(values).T


def flagged(layout: Layout, samples: Array) -> Array:
    """Return which 2 s windows hold a blink event, hold any event, and fail the two gates."""
    stretch = Contiguous(samples, np.arange(len(samples)) / layout.sfreq, 0, 0.0, True, (), None)
    measurer = Measurer(layout)
    events = [e for e in (*measurer.push(stretch), *measurer.finish()) if isinstance(e, Artefact)]
    gates = []
    for gate in (Gate(artefacts=True), Gate()):
        names = tuple((name,) for name in layout.names)
        settings = GraphSettings(names, 128.0, 2.0, (BandPass(0.5, 45.0),), gate)
        gates.append([bool(w.faults) for w in Graph(settings, layout).push(stretch)])
    starts = 2.0 * np.arange(len(gates[0]))
    marks = np.zeros((2, len(starts)), bool)
    for event in events:
        inside = (event.start < starts + 2) & (event.start + event.seconds > starts)
        marks |= np.outer((event.kind == "blink", event.kind != "line"), inside)
    return np.vstack((marks, gates)).T


def show(title: str, windows: Array) -> None:
    shares = ", ".join(f"{share:.0%}" for share in windows.mean(axis=0))
    print(f"  {title} ({len(windows)} windows): {shares}")


def planted(title: str, files: Iterable[Path]) -> None:
    """Plant blinks of either sign, 95 to 280 ms wide at half height, in every third window."""
    random, as_recorded, found, sizes = np.random.default_rng(0), [], [], []
    for file in files:
        layout, samples = forehead(file, 10, 60)
        as_recorded.append(flagged(layout, samples)[1:-1])
        times, sign = np.arange(len(samples)) / layout.sfreq, random.choice((-1, 1))
        for window in (windows := range(2, 24, 3)):
            centre, width = 2 * window + random.uniform(0.1, 1.9), random.uniform(0.04, 0.12)
            sizes.append(np.exp(random.uniform(np.log(80), np.log(350))))
            shape = np.exp(-0.5 * ((times - centre) / width) ** 2)
            samples = samples + sign * sizes[-1] * np.outer(shape, (1, 0.9))
        found.append(flagged(layout, samples)[windows])
    print(title)
    show("planted blinks of 80 to 350 µV", np.vstack(found))
    show("those under 110 µV", np.vstack(found)[np.array(sizes) < 110])
    show("as recorded, with whatever artefacts they hold", np.vstack(as_recorded))


def labelled(folder: Path) -> None:
    found = [
        flagged(*forehead(folder / f"{name}.edf", 190, 260))[[int(t - 190) // 2 for t in times]]
        for name, times in LABELLED.items()
    ]
    print("Guinea-Bissau, real blinks")
    show("model-labelled", np.vstack(found))


if __name__ == "__main__":
    data = Path(os.environ["RTSCREEN_DATA"])
    print("Share with: a blink event, any artefact event, the artefact gate, the plain gate")
    planted("EEGMAT, rest, Fp1 and Fp2", sorted((data / "eegmat").glob("*_1.edf")))
    planted("Guinea-Bissau, AF3 and AF4", sorted((data / "guinea-bissau").glob("*.edf"))[12:])
    labelled(data / "guinea-bissau")
