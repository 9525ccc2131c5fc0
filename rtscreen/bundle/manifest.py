"""Everything about a model but its weights. It holds nobody's signal or identifier."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from rtscreen.bundle.calibration import Calibration
from rtscreen.features import AnyFeatures
from rtscreen.stages.graph import GraphSettings
from rtscreen.values import Value

FORMAT = 3  # 2 had networks only; 1 also had no fingerprints, and no cautions by set-up


class Target(Value, frozen=True):
    name: str
    kind: Literal["trait", "state"] = "trait"
    threshold: float = 0.5  # of the raw score, in evaluation; a verdict has its calibration
    needed_seconds: float = 60.0  # of clean signal, for a verdict


class OwnSignal(Value, frozen=True):
    """What one person's signal was like in the two conditions of their calibration."""

    centres: tuple[tuple[float, ...], tuple[float, ...]]  # mean covariances, in tangent space
    spread: float  # the distance of a window from its centre, as a root mean square
    sizes: tuple[float, float]  # the logarithms of the smaller and of the larger amplitude


class Setup(Value, frozen=True):
    """How the people on whom the model was trained or validated were recorded."""

    name: str
    sfreq: float
    electrodes: tuple[str, ...]
    device: str | None = None
    reference: str | None = None
    condition: str | None = None
    people: int = 0
    calibrations: dict[str, Calibration] = {}  # of the targets whose evidence was enough
    # The range of each statistic of the signal profile.
    signal_ranges: dict[str, tuple[float, float]] = field(default_factory=dict, name="traits")
    # These three are a personal model's.
    montage: tuple[str, ...] = ()  # all of the headset's electrodes, read or not
    serial: str | None = None  # sealed
    own_signal: OwnSignal | None = None


class Card(Value, frozen=True):
    data: str  # what it was trained on, with the credit
    people: int
    protocol: str
    results: dict[str, Any]  # cross-validated: the content of metrics.json
    cautions: tuple[str, ...] = ()
    site_cautions: dict[str, tuple[str, ...]] = {}  # of each set-up that `validate` added
    beside_covariance: str = ""  # how the covariance model did on the same folds


class Reference(Value, frozen=True):
    """The model's features and scores for the reference signal, as they were at export."""

    features: dict[str, tuple[float, ...]]
    scores: tuple[float, ...]


class Manifest(Value, frozen=True):
    format: int
    graph: GraphSettings
    features: AnyFeatures
    context: Annotated[int, Meta(ge=1, le=64)]
    targets: tuple[Target, ...]
    setups: tuple[Setup, ...]
    card: Card
    recipe: dict[str, Any]  # how it was trained; only the offline module reads it
    reference: Reference
    simulated: bool = False
    person: str | None = None  # the sealed code of the one person whom it is for
    fingerprinted: bool = False  # whether it holds a fingerprint of every training recording
