"""What a calibration needs of a kind of model, and the covariance model as one."""

from collections.abc import Sequence
from importlib.metadata import entry_points
from typing import Any, NamedTuple, Protocol

import numpy as np
from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.features import AnyFeatures
from rtscreen.features.tangent import MISSING, TANGENT, BandCovariances
from rtscreen.layout.header import Layout
from rtscreen.learning.covariance import CovarianceModel, fit_covariance
from rtscreen.measures.montage import on_scalp
from rtscreen.personal.examples import Trial
from rtscreen.stages.filter import BandPass
from rtscreen.stages.gate import Gate
from rtscreen.stages.graph import GraphSettings
from rtscreen.values import Array

COVARIANCE = "covariance"
LEARNERS = "rtscreen.learners"  # the entry point of the package that fits networks
# One person keeps one headset, so these may reach beyond the bands that amplifiers agree on.
BANDS = ((2.0, 8.0), (8.0, 13.0), (13.0, 20.0), (20.0, 30.0), (30.0, 45.0))
QUIET_BANDS = ((4.0, 8.0), (8.0, 13.0), (13.0, 20.0))  # above most of a blink, below most muscle
SHRINKAGE = 0.02


class Exported(NamedTuple):
    onnx: bytes
    context: int = 1
    weights: bytes = b""
    recipe: dict[str, Any] = {}


class Examples(Protocol):
    """The features of some trials."""

    def fit_and_score(self, seen: Sequence[int], unseen: Sequence[int]) -> Sequence[Array]: ...

    def export(self) -> Exported:
        """Fit a model to all of the trials."""


class Learner(Protocol):
    @property
    def graph(self) -> GraphSettings: ...

    @property
    def features(self) -> AnyFeatures: ...

    def examples(self, trials: Sequence[Trial]) -> Examples: ...


class CovarianceLearner(NamedTuple):
    graph: GraphSettings
    features: BandCovariances

    def examples(self, trials: Sequence[Trial]) -> "_Covariances":
        extract = self.features.build(self.graph.names, self.graph.sfreq, self.graph.samples)
        features = [extract(np.array([w.signal for w in trial.windows])) for trial in trials]
        return _Covariances(features, [trial.label for trial in trials])

    def quiet(self, without: Sequence[str] = (), *, gated: bool = False) -> "CovarianceLearner":
        """Return it on QUIET_BANDS, `without` some electrodes. `gated`, it skips every blink."""
        graph = replace(
            self.graph,
            electrodes=tuple(each for each in self.graph.electrodes if each[0] not in without),
            stages=(BandPass(3.0, min(30.0, _top_hz(self.graph))),),
            gate=replace(self.graph.gate, artefacts=gated),
        )
        return CovarianceLearner(graph, BandCovariances(QUIET_BANDS, SHRINKAGE))


class _Covariances(NamedTuple):
    features: list[dict[str, Array]]  # by trial
    labels: list[int]

    def fit_and_score(self, seen: Sequence[int], unseen: Sequence[int]) -> list[Array]:
        model = self._fit(seen)
        return [model.scores(self.features[at])[:, 0] for at in unseen]

    def export(self) -> Exported:
        return Exported(self._fit(range(len(self.labels))).onnx())

    def _fit(self, places: Sequence[int]) -> CovarianceModel:
        parts = [self.features[at] for at in places]
        features = {name: np.vstack([part[name] for part in parts]) for name in (TANGENT, MISSING)}
        labels = np.repeat([self.labels[at] for at in places], [len(p[TANGENT]) for p in parts])
        return fit_covariance(features, labels[:, None])


def scalp_electrodes(layout: Layout) -> list[str]:
    return [name for name in layout.names if on_scalp(name)]


def covariance_learner(electrodes: Sequence[str], sfreq: float) -> CovarianceLearner:
    """`sfreq` is the source's. A slow one does without the highest band."""
    bands = tuple(band for band in BANDS if 2 * band[1] < sfreq)
    stages = (BandPass(1.0, bands[-1][1]),)
    choices = tuple((name,) for name in electrodes)
    graph = GraphSettings(choices, 128.0, 2.0, stages, Gate(bad_share=0.25), accepts_counts=True)
    return CovarianceLearner(graph, BandCovariances(bands, SHRINKAGE))


def recipe_learner(
    recipe: str, electrodes: Sequence[str], target: str, epochs: int | None
) -> Learner:
    """Return the learner of any other recipe, from the package that knows them."""
    for found in entry_points(group=LEARNERS, name="recipe"):
        learner: Learner = found.load()(recipe, electrodes, target, epochs)
        return learner
    raise UserError(f"--recipe {recipe} is not installed. Install rtscreen again, or leave it out.")


def _top_hz(graph: GraphSettings) -> float:
    return max(stage.high_hz for stage in graph.stages if isinstance(stage, BandPass))
