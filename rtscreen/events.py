"""What a session reports. Each event is one line of JSON."""

from pathlib import Path
from typing import Literal, TypeAlias

import msgspec
from msgspec.structs import replace

from rtscreen.bundle.calibration import Calibration

VERSION = 1
LOG = "events.jsonl"  # in a session's folder

State: TypeAlias = Literal["live", "no signal", "ended"]
Verdict: TypeAlias = Literal[
    "positive", "negative", "inconclusive", "insufficient_signal", "unvalidated"
]
ArtefactKind: TypeAlias = Literal["blink", "muscle", "movement", "pop", "line", "flat", "marked"]
Interval: TypeAlias = tuple[float, float]


class Event(msgspec.Struct, kw_only=True, tag_field="type", tag=str.lower):
    version: int = VERSION
    session: str = ""


class ModelInfo(msgspec.Struct):
    name: str
    engine: str
    electrodes: tuple[str, ...]
    targets: dict[str, Literal["trait", "state"]]
    context: int
    needed_seconds: float  # of clean signal, for a verdict
    simulated: bool
    # Why a target's scores can have no grounds in this session, in a few plain words.
    caveats: dict[str, str] = {}
    digest: str = ""  # of the bundle's content


class Started(Event):
    source: str
    sfreq: float
    channels: tuple[str, ...]
    models: tuple[ModelInfo, ...]
    folder: str
    participant: str | None = None
    setup: str | None = None
    time: str = ""  # ISO 8601, local
    address: str = ""  # on ZeroMQ
    model_files: tuple[str, ...] = ()
    prevalence: float | None = None
    conditions: tuple[str, ...] = ()  # of the plan's scored phases; none without a plan
    sender: str | None = None  # the identity of the headset or LSL sender, where it has one
    blind: bool = False  # the operator is shown no score, verdict or measure
    calibrating: str | None = None  # the target of the model that the plan's blocks are for


class Window(Event):
    model: str
    index: int
    start: float
    seconds: float
    usable: bool
    reason: str | None
    scores: dict[str, float]  # provisional: what was known when the window ended
    latency_ms: float | None  # from the arrival of its last sample; None for a file at full speed
    channels: dict[str, str]  # the fault of each electrode that has one
    grounded: dict[str, bool] = {}  # by target: whether its score may be shown to a person
    caveats: dict[str, str] = {}  # for each score without grounds: why, in a few plain words
    phase: str | None = None  # "" without a plan; None in the fit check, a break or a pause


class Settled(Event):
    model: str
    indices: list[int]
    scores: dict[str, list[float]]
    grounded: dict[str, list[bool]] = {}  # for each of those scores


class Gap(Event):
    start: float
    seconds: float
    cause: Literal["lost", "repeated", "clock", "invalid"]


class Mark(Event, tag="marker"):
    start: float
    text: str


class Rating(Event):
    """What the person says of their own state. A later answer about the same block corrects it."""

    start: float
    name: str
    value: float
    phase: str | None  # that it is about: the latest scored one


class Calibrated(Event):
    """The end of a calibration. If it passed, the person's own model scores from here on."""

    start: float
    sample: int  # the number of the first sample after the plan
    target: str
    passed: bool
    message: str
    conditions: tuple[str, ...] = ()  # those of a score of 0 and of 1
    auc: float | None = None  # on blocks that the model had not seen
    model: ModelInfo | None = None
    file: str | None = None  # the bundle's name in the session's folder

    def joining(self, started: Started, folder: str | Path) -> Started:
        """Return `started` with the new model first, if there is one and it is not there yet."""
        if not (self.model and self.file) or self.model in started.models:
            return started
        files = (str(Path(folder, Path(self.file).name)), *started.model_files)
        return replace(started, models=(self.model, *started.models), model_files=files)


class Notice(Event):
    """Something that the operator should know."""

    code: str
    message: str


class Fit(Event):
    """The electrode fit check's result. It is sent at each change, until the check is passed."""

    start: float
    channels: dict[str, str]  # the fault of each electrode that has one


class Question(msgspec.Struct):
    """A rating that can be given now."""

    name: str
    lowest: int
    highest: int
    answer: int | None = None


class Prompt(Event):
    """A phase begins, is paused or goes on."""

    phase: str
    text: str
    seconds_left: float | None
    paused: bool
    question: Question | None = None


class Background(Event):
    """What the report shows beside a model's summary."""

    model: str
    card: list[tuple[str, str]]
    hz: list[float]
    spectrum: dict[str, list[float]]  # of the clean signal, in µV²/Hz, by electrode


class Artefact(Event):
    """A span in which some electrodes carry something other than EEG. It is sent after its end."""

    start: float
    seconds: float
    kind: ArtefactKind
    channels: tuple[str, ...]
    hz: float | None = None  # of a line, which costs the measures that frequency and no time


class Measure(msgspec.Struct):
    value: float | None
    interval: Interval | None = None  # 95%
    electrodes: tuple[str, ...] = ()
    reference: str = ""
    reason: str | None = None  # why there is no value


class Measures(Event):
    """The quantitative EEG of one phase, or of a whole session that has none."""

    phase: str | None
    clean_seconds: float  # the median over the electrodes
    values: dict[str, Measure]
    # By electrode, then band. What cannot be measured is left out, and is in `reasons`.
    power_uv2: dict[str, dict[str, float]] = {}
    power_intervals: dict[str, dict[str, Interval]] = {}
    relative: dict[str, dict[str, float]] = {}  # shares of the bands that are there
    relative_intervals: dict[str, dict[str, Interval]] = {}
    reasons: dict[str, str] = {}  # by electrode, by band, or for all of "power_uv2"
    reference: str = ""  # of the powers and spectra
    seconds: float = 0.0  # of the phase, clean or not
    electrode_seconds: dict[str, float] = {}  # clean, for every electrode
    hz: list[float] = []
    spectrum: dict[str, list[float]] = {}  # by electrode, in `unit` squared per Hz
    unit: Literal["µV", "counts"] = "µV"


class Trend(Event):
    """The measures of the last half minute, beside those of the person's first clean minute."""

    start: float  # the end of that half minute
    clean_seconds: float  # of the session so far; the median over the electrodes
    values: dict[str, Measure]
    first_minute: dict[str, Measure] = {}  # empty until there has been one
    bands: dict[str, float] = {}  # each band's share of the clean signal's power


class Outcome(msgspec.Struct):
    score: float | None  # for a trait, calibrated on people
    interval: tuple[float, float] | None
    verdict: Verdict | None  # None for a state, which has a time course instead
    why: str
    mean: float | None = None  # of the settled scores
    clean_seconds: float = 0.0
    calibration: Calibration | None = None  # the one that gave the verdict
    grounded: bool = False  # whether the score may be shown to a person
    caveat: str | None = None  # if not: why, in a few plain words


class Summary(Event):
    source: str
    model: str
    windows: int
    usable_windows: int
    targets: dict[str, Outcome]
    unusable: dict[str, int] = {}  # windows, by reason
    simulated: bool = False
    phases: dict[str, dict[str, Outcome]] = {}
    engine: str = ""


class ModelStatus(msgspec.Struct):
    windows: int = 0
    clean_seconds: float = 0.0
    context: int = 0  # windows in the open block
    latest: Window | None = None
    history: dict[str, list[float | None]] = {}  # the latest windows' scores, by target
    summary: Summary | None = None
    grounded: dict[str, list[bool]] = {}  # for each score in `history`
    caveats: dict[str, str] = {}  # those of the latest window that had scores


class Snapshot(Event):
    """The session's whole current state. It is sent at least each second, on ZeroMQ only."""

    started: Started
    state: State
    seconds: float
    gaps: int
    gap_seconds: float
    models: dict[str, ModelStatus]
    notice: str | None
    prompt: Prompt | None = None
    trend: Trend | None = None
    calibrated: Calibrated | None = None


class Signal(Event, kw_only=True):
    """The last seconds of signal, thinned for drawing. On ZeroMQ only, while someone listens."""

    traces: list[list[float]]  # µV, by channel
    rms_uv: list[float]
    faults: list[str | None]
    bands: dict[str, float]  # each band's share of the power
    battery: float | None = None


AnyEvent: TypeAlias = (
    Started
    | Fit
    | Prompt
    | Window
    | Settled
    | Gap
    | Mark
    | Rating
    | Calibrated
    | Notice
    | Artefact
    | Trend
    | Measures
    | Background
    | Summary
    | Snapshot
    | Signal
)

encode = msgspec.json.encode
decode = msgspec.json.Decoder(AnyEvent).decode
