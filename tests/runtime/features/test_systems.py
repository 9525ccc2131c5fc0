"""The anxiety, emotion and fatigue features, against scipy and MNE."""

from itertools import combinations

import mne
import numpy as np
import pytest
from matplotlib import colormaps
from matplotlib.figure import Figure
from scipy import signal

from rtscreen.errors import UserError
from rtscreen.features.extractor import BANDS
from rtscreen.features.grids import CELLS, BandGrids
from rtscreen.features.positions import position
from rtscreen.features.scalp import RADIUS, ScalpMaps, interpolation
from rtscreen.features.spectra import Spectra
from tests.support.signals import CAP, eeg

EPOC = ("AF3", "F7", "F3", "FC5", "T7", "P7", "O1", "O2", "P8", "T8", "FC6", "F4", "F8", "AF4")
UPPER = ("theta", "alpha", "beta", "gamma")


def windows(names, sfreq, seconds, count=2):
    samples = eeg(seconds * count, names, sfreq)
    return (samples - samples.mean(axis=0)).T.reshape(len(names), count, -1).swapaxes(0, 1)


def extract(settings, names, sfreq, batch):
    (values,) = settings.build(names, sfreq, batch.shape[2])(batch).values()
    assert values.dtype == np.float32
    return values


def test_positions_are_mnes_spherical_ones():
    montage = mne.channels.make_standard_montage("spherical_1005").get_positions()["ch_pos"]
    for name in [*CELLS, "AF7", "FT8", "TP7", "F5", "P2", "POz", "T9", "F10"]:
        x, y, z = montage[name] / np.linalg.norm(montage[name])
        expected = np.arccos(z) * np.exp(1j * np.arctan2(y, x))
        assert complex(*position(name)) == pytest.approx(expected, abs=1e-4), name


def test_band_power_is_the_mean_square_after_mnes_zero_phase_fir():
    batch, bands = windows(CAP, 200.0, 3), UPPER[:3]
    found = ScalpMaps(bands).build(CAP, 200.0, 600).measure(batch)["powers"]
    for place, band in enumerate(bands):
        low, high = BANDS[band]
        edges = {"l_trans_bandwidth": 2, "h_trans_bandwidth": 2}
        filtered = mne.filter.filter_data(batch, 200.0, low + 1, high - 1, verbose="error", **edges)
        np.testing.assert_allclose(found[:, place], np.mean(filtered**2, axis=2), rtol=0.01)


@pytest.mark.parametrize("names", [CAP, EPOC])
def test_a_scalp_map_is_mnes(names):
    points = np.array([position(name) for name in names])
    values = np.random.default_rng(0).uniform(size=len(names))
    image, _ = mne.viz.plot_topomap(
        values, points / RADIUS, sphere=1.0, res=96, axes=Figure().subplots(), show=False
    )
    matrix = interpolation(points, 96)
    inside = matrix.any(axis=0)
    ours, theirs = (values @ matrix)[inside], image.get_array()[::-1].ravel()[inside]
    assert np.corrcoef(ours, theirs)[0, 1] > 0.97
    np.testing.assert_allclose(matrix.sum(axis=0)[inside], 1, atol=1e-6)


def test_a_map_is_red_at_its_strongest_electrode_and_blind_to_gain():
    batch = windows(CAP, 200.0, 3, 1)
    batch[0, CAP.index("F3")] += 40 * np.sin(2 * np.pi * 6 * np.arange(600) / 200)
    (maps,) = extract(ScalpMaps(), CAP, 200.0, batch)
    assert maps.shape == (1, 3, 224, 224)

    def colour(name):
        right, front = position(name) / RADIUS
        return maps[0, :, int(112 - 112 * front), int(112 + 112 * right)]

    np.testing.assert_allclose(colour("F3"), colormaps["jet"](1.0)[:3], atol=0.02)
    np.testing.assert_allclose(colour("P4"), colormaps["jet"](0.0)[:3], atol=0.06)
    assert not maps[..., 0, 0].any()
    np.testing.assert_allclose(extract(ScalpMaps(), CAP, 200.0, 300 * batch)[0], maps, atol=1e-5)


@pytest.mark.parametrize("names", [EPOC, tuple(CELLS)])
def test_grids_hold_scipys_psd_entropy_and_strength(names):
    batch = windows(names, 128.0, 2)
    found = extract(BandGrids(), names, 128.0, batch).reshape(2, 4, 4, 3, 81)
    cells = [CELLS[name] for name in names]
    hz, psd = signal.welch(batch.reshape(2, len(names), 4, 64), 128, nperseg=64)
    mirrored = np.pad(batch, ((0, 0), (0, 0), (768, 768)), "symmetric")
    for place, (low, high) in enumerate(map(BANDS.get, UPPER)):
        sections = signal.butter(4, (low, high), "band", fs=128, output="sos")
        frames = signal.sosfiltfilt(sections, mirrored)[..., 768:-768].reshape(2, len(names), 4, 64)
        expected = (
            psd[..., (hz >= low) & (hz < high)].sum(axis=3),
            0.5 * np.log(2 * np.pi * np.e * frames.var(axis=3)),
            np.abs(np.fft.fft(frames)[..., :32]).sum(axis=3),
        )
        ours = found[:, :, place][..., cells].transpose(2, 0, 3, 1)
        np.testing.assert_allclose(ours, expected, rtol=1e-4, atol=1e-4)
    assert not np.delete(found, cells, axis=4).any()


def test_the_grid_has_the_front_at_the_top_and_the_left_on_the_left():
    places = [divmod(CELLS[name], 9) for name in ("Fp1", "F7", "Cz", "CP6", "Oz")]
    assert places == [(0, 3), (2, 0), (4, 4), (5, 7), (8, 4)]


@pytest.mark.parametrize(
    ("bands", "tiles"),
    [(("beta",), [[2]]), (("alpha", "gamma"), [[1], [3]]), (UPPER, [[0, 1], [2, 3]])],
)
def test_scm_tiles_the_chosen_bands_and_measures(bands, tiles):
    batch = windows(EPOC, 128.0, 2)
    stacked = extract(BandGrids(), EPOC, 128.0, batch)[:, :, :, [2, 0]]
    expected = np.block([[stacked[:, :, band] for band in row] for row in tiles])
    found = extract(BandGrids("scm", bands, ("ss", "psd")), EPOC, 128.0, batch)
    np.testing.assert_allclose(found, expected, rtol=1e-4)


@pytest.mark.parametrize("sfreq", [128.0, 1200.0])
def test_spectra_are_scipys_welch_and_coherence(sfreq):
    names, welch = CAP[:16], {"fs": sfreq, "nperseg": round(2 * sfreq)}
    batch = windows(names, sfreq, 10) + 3
    hz, psd = signal.welch(batch, **welch)
    kept = (hz >= 4) & (hz <= 30)
    edges = [0.5, 4, 8, 13, 30, 45]
    bands = np.add.reduceat(psd, hz.searchsorted(edges), axis=2)[..., :5] * 0.5
    ratios = np.stack((bands[..., 2] / bands[..., 1], bands[..., 1] / bands[..., 3]), axis=2)
    first, second = np.array(list(combinations(range(16), 2))).T
    coherence = signal.coherence(batch[:, first], batch[:, second], **welch)[1][..., kept].mean(2)
    expected = np.hstack([v.reshape(2, -1) for v in (psd[..., kept], bands, ratios, coherence)])
    assert expected.shape == (2, 1080)
    np.testing.assert_allclose(extract(Spectra(), names, sfreq, batch), expected, rtol=2e-4)
    some = extract(Spectra(("coherence", "bands"), log=True), names, sfreq, batch)
    np.testing.assert_allclose(
        some, np.hstack((coherence, np.log(bands).reshape(2, -1))), atol=2e-4
    )


@pytest.mark.parametrize(
    ("settings", "names", "samples", "message"),
    [
        (BandGrids(), ("Fp1", "TP9"), 256, "no cell for TP9"),
        (BandGrids(), EPOC, 200, "whole seconds"),
        (ScalpMaps(), (*EPOC, "A1"), 384, "A1 has no place"),
        (ScalpMaps(), EPOC[:3], 384, "at least four"),
        (Spectra(), EPOC, 256, "at least 4 s"),
    ],
)
def test_features_refuse_a_graph_that_they_cannot_read(settings, names, samples, message):
    with pytest.raises(UserError, match=message):
        settings.build(names, 128.0, samples)
