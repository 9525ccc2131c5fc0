"""The covariance model's mathematics, held to pyRiemann and scikit-learn."""

import numpy as np
import pytest
from scipy.signal.windows import tukey

from rtscreen.engines.onnx_runtime import OnnxRuntime
from rtscreen.errors import UserError
from rtscreen.features.tangent import STEADY_BANDS, BandCovariances
from rtscreen.learning.covariance import fit_covariance
from rtscreen.learning.logistic import fit_logistic

NAMES, SFREQ, SAMPLES = tuple("abcdefgh"), 128.0, 256
extract = BandCovariances().build(NAMES, SFREQ, SAMPLES)


def windows_of(count, seed=0):
    """Correlated noise, in which odd windows have more of one source."""
    mixing = np.eye(8) + 0.5 * np.random.default_rng(9).random((8, 8))
    sources = np.random.default_rng(seed).normal(size=(count, 8, SAMPLES))
    sources[1::2, 0] *= 1.3
    return mixing @ sources, np.arange(count)[:, None] % 2


def by_pyriemann(windows):
    estimation = pytest.importorskip("pyriemann.estimation")
    from pyriemann.tangentspace import TangentSpace

    size, hz = windows.shape[1], np.fft.rfftfreq(SAMPLES, 1 / SFREQ)
    spectra = np.fft.rfft(windows * tukey(SAMPLES, 0.25))
    bands = (np.fft.irfft(spectra * ((hz >= low) & (hz < high))) for low, high in STEADY_BANDS)
    shrink = estimation.Shrinkage(0.05).transform
    matrices = np.stack([shrink(estimation.Covariances().transform(b)) for b in bands], axis=1)
    matrices /= np.exp(np.linalg.slogdet(matrices)[1].mean(axis=1) / size)[:, None, None, None]
    space = TangentSpace().fit(np.eye(size)[None])
    return space.transform(matrices.reshape(-1, size, size)).reshape(len(windows), -1)


def test_the_features_are_pyriemanns_tangent_vectors_at_any_gain():
    windows, _ = windows_of(5)
    for gain in (1, 1000):
        found = extract(gain * windows)
        np.testing.assert_allclose(found["tangent"], by_pyriemann(windows), atol=1e-5)
        assert not found["missing"].any()


def test_a_bad_electrode_leaves_the_others_as_a_cap_without_it_would():
    windows, _ = windows_of(3)
    windows[:, 2] = 0
    rows, columns = np.triu_indices(8)
    kept, found = np.tile((rows != 2) & (columns != 2), 4), extract(windows)["tangent"]
    np.testing.assert_allclose(found[:, kept], by_pyriemann(np.delete(windows, 2, 1)), atol=1e-5)
    assert not found[:, ~kept].any()


def test_the_line_is_scikit_learns():
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(0)
    rows = rng.normal(size=(200, 20))
    labels = (rows[:, 0] + rng.normal(size=200) > 0.8).astype(int)
    theirs = LogisticRegression(C=1 / (0.1 * 200), class_weight="balanced", tol=1e-9)
    theirs.fit(rows, labels)
    weights, intercept = fit_logistic(rows, labels, 0.1)
    np.testing.assert_allclose(
        [*weights, intercept], [*theirs.coef_[0], *theirs.intercept_], atol=1e-3
    )


@pytest.mark.parametrize("bad", [[], [5], [3, 4]])
def test_bad_electrodes_hardly_move_the_mean_score_and_the_graph_agrees(bad):
    windows, labels = windows_of(400)
    model = fit_covariance(extract(windows), labels)
    new, labels = windows_of(200, seed=1)
    whole = model.scores(extract(new))
    new[:, bad] = 0
    features = extract(new)
    scores = model.scores(features)
    assert np.mean((scores > 0.5) == labels) > 0.75
    assert abs(scores.mean() - whole.mean()) < 0.05
    stepped = OnnxRuntime(model.onnx()).run({name: v[:1] for name, v in features.items()})
    np.testing.assert_allclose(stepped["scores"], scores[:1], atol=1e-5)


def test_an_electrode_that_is_bad_in_one_class_only_tells_the_model_nothing():
    windows = windows_of(1600)[0][::2]
    labels = np.arange(800)[:, None] % 2
    windows[1::2, 5] = 0
    model = fit_covariance(extract(windows[:400]), labels[:400])
    scores = model.scores(extract(windows[400:]))
    assert abs(scores[1::2].mean() - scores[::2].mean()) < 0.1


def test_a_band_without_frequencies_is_refused():
    with pytest.raises(UserError, match="bands_hz"):
        BandCovariances(bands_hz=((70.0, 80.0),)).build(NAMES, SFREQ, SAMPLES)
