"""What a recording or a bundle holds."""

from pathlib import Path

import msgspec
import numpy as np
import scipy
from msgspec.structs import replace

from rtscreen.bundle.archive import SUFFIX, shipped
from rtscreen.bundle.card import card_lines
from rtscreen.bundle.manifest import Card, Setup, Target
from rtscreen.events import VERSION
from rtscreen.files import read_contents
from rtscreen.files.recording import Recording
from rtscreen.layout.chunk import Picker
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.layout.resolve import UnknownUnit
from rtscreen.layout.units import COUNTS
from rtscreen.quality.amplitude import AmplitudeCheck
from rtscreen.scoring.model import load_model
from rtscreen.stages.filter import BandPass
from rtscreen.stages.timeline import Timeline, largest_valid


class GapFacts(msgspec.Struct):
    start: float
    seconds: float
    cause: str


class RecordingFacts(msgspec.Struct, tag="recording"):
    source: str
    sfreq: float
    seconds: float  # of samples
    eeg_channels: tuple[str, ...]
    gaps: list[GapFacts]
    rms_uv: dict[str, float]  # 1-45 Hz, the median over 2 s windows
    device: str | None
    reference: str | None
    markers: int
    notices: list[str]
    version: int = VERSION


class BundleFacts(msgspec.Struct, tag="bundle"):
    model: str
    format: int
    recipe: str
    electrodes: tuple[tuple[str, ...], ...]
    sfreq: float
    window_seconds: float
    context: int
    targets: tuple[Target, ...]
    setups: tuple[Setup, ...]
    simulated: bool
    card: Card
    card_lines: list[tuple[str, str]]  # the same, in words
    version: int = VERSION


def inspect(file: str | Path, overrides: Overrides = NO_OVERRIDES) -> RecordingFacts | BundleFacts:
    """Describe `file`, which is a recording, a session's folder, a bundle or a shipped model."""
    if file in shipped() or Path(file).suffix.lower() == SUFFIX:
        return _bundle(file)
    return _recording(file, overrides)


def _bundle(file: str | Path) -> BundleFacts:
    model = load_model(file, "onnxruntime")
    name, manifest = model.name, model.manifest
    graph = manifest.graph
    return BundleFacts(
        name,
        manifest.format,
        str(manifest.recipe.get("name")),
        graph.electrodes,
        graph.sfreq,
        graph.seconds,
        manifest.context,
        manifest.targets,
        manifest.setups,
        manifest.simulated,
        manifest.card,
        card_lines(manifest),
    )


def _recording(file: str | Path, overrides: Overrides) -> RecordingFacts:
    contents, unknown = read_contents(file), None
    try:
        recording = Recording(contents, overrides)
    except UnknownUnit as error:  # everything but the amplitudes can still be reported
        recording, unknown = Recording(contents, replace(overrides, unit=COUNTS)), str(error)
    layout = recording.layout
    pick, timeline, amplitude = Picker(layout.eeg), Timeline(layout), AmplitudeCheck(layout)
    sections = BandPass(1.0, min(45.0, 0.45 * layout.sfreq), notches_hz=()).sections(layout.sfreq)
    size = round(2 * layout.sfreq)
    largest = largest_valid(layout, recording.contents.values(0, min(size, contents.samples)))
    findings, windows = [], []
    for chunk in recording.chunks(multiple=size):
        findings += [(stretch.breaks, stretch.wrong_sfreq) for stretch in timeline.push(chunk)]
        samples = np.where(np.abs(chunk.samples) <= largest, chunk.samples, 0)
        amplitude.push(samples)
        if count := len(samples) // size:
            signal = scipy.signal.sosfiltfilt(sections, pick(samples))[:, : count * size]
            windows.append(np.sqrt(np.mean(signal.reshape(-1, count, size) ** 2, axis=2)))
    findings += [(stretch.breaks, stretch.wrong_sfreq) for stretch in timeline.finish()]
    notices = [*recording.contents.notices, *filter(None, [unknown, amplitude.complaint])]
    if rates := [rate for _, rate in findings if rate]:
        notices.append(f"It declares {layout.sfreq:g} Hz; its stamps show {rates[-1]:.0f} Hz.")
    if doubled := sorted({name for name in layout.names if layout.names.count(name) > 1}):
        notices.append(f"Two channels are called {', '.join(doubled)}.")
    rms = np.median(np.hstack(windows), axis=1).tolist() if windows and layout.calibrated else []
    return RecordingFacts(
        str(file),
        layout.sfreq,
        recording.seconds,
        layout.names,
        [GapFacts(*gap) for breaks, _ in findings for gap in breaks],
        dict(zip(layout.names, rms, strict=False)),
        layout.device,
        layout.reference,
        len(recording.contents.markers),
        notices,
    )
