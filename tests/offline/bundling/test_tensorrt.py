"""TensorRT builds the baselines and a calibration. test_recipes.py builds the papers' networks."""

import numpy as np
import pytest

from rtscreen.engines.choice import Flavour
from rtscreen.engines.engine import SCORES
from rtscreen.engines.onnx_runtime import OnnxRuntime
from rtscreen.engines.tensorrt.build import build_plan, kept_plan, suits_tensorrt
from rtscreen.errors import UserError
from rtscreen.learning.covariance import fit_covariance
from rtscreen.personal.learner import covariance_learner
from rtscreen.scoring.self_test import reference_features
from rtscreen_models.export import export_onnx
from rtscreen_models.settings import WAVEFORM_NETS, PictureNetSettings, WaveformNetSettings
from rtscreen_offline.api.variants import PICTURE_NETS
from rtscreen_offline.fitting.classical import PCA_ABOVE, fit_classical
from tests.support.cached import quick, vector_take
from tests.support.signals import FRONTAL

pytest.importorskip("tensorrt_rtx")
RTX = Flavour("tensorrt-rtx")


def assert_builds(graph):
    assert suits_tensorrt(graph)
    assert len(build_plan(graph, RTX)) > len(graph) / 10


@pytest.mark.parametrize(
    ("settings", "shapes"),
    [
        *((WaveformNetSettings(name), {"signal": (3, 96)}) for name in WAVEFORM_NETS),
        *((PictureNetSettings(name), {"maps": (1, 3, 56, 56)}) for name in PICTURE_NETS),
    ],
    ids=[*WAVEFORM_NETS, *PICTURE_NETS],
)
def test_every_baseline_network_builds(settings, shapes):
    assert_builds(export_onnx(settings.build(shapes, 1), shapes))


def test_a_persons_own_model_builds():
    learner = covariance_learner(FRONTAL, 256.0)
    features = reference_features(learner.graph, learner.features, 8)
    assert_builds(fit_covariance(features, np.arange(8)[:, None] % 2).onnx())


def classical(name, width, folder):
    rows = np.random.default_rng(0).normal(5, 3, (2, 40, width))
    takes = [vector_take(folder, f"p{n}", n, rows[n] + n / 10) for n in (0, 1)]
    model = fit_classical(name, quick("covariance"), takes, 0)
    return model, model.onnx(model.shapes), takes[0], rows[0].astype(np.float32)


@pytest.mark.parametrize("width", [20, PCA_ABOVE + 1])
@pytest.mark.parametrize("name", ["linear-svm", "logistic"])
def test_a_linear_baseline_builds_and_keeps_its_scores(name, width, tmp_path):
    model, graph, take, rows = classical(name, width, tmp_path)
    assert_builds(graph)
    engine = OnnxRuntime(graph)
    scores = np.vstack([engine.run({"spectra": row[None]})[SCORES] for row in rows])
    np.testing.assert_allclose(scores, model.predict([take]).settled, atol=1e-5)


@pytest.mark.parametrize("name", ["svm", "forest"])
def test_the_other_classical_baselines_are_refused_before_tensorrt_complains(
    name, tmp_path, caplog
):
    with pytest.raises(UserError, match="lacks the operators"):
        kept_plan(classical(name, 20, tmp_path)[1], RTX, None, tmp_path)
    assert not caplog.text
