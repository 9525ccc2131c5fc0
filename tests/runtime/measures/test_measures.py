import csv
import warnings

import mne
import numpy as np
import pytest
from pytest import approx
from scipy import signal

import rtscreen
from rtscreen.errors import UserError
from rtscreen.events import Artefact, Measures, Notice, Summary, Trend, decode, encode
from rtscreen.files import open_recording
from rtscreen.layout.bad_spans import BadSpan
from rtscreen.layout.chunk import Marker, Picker
from rtscreen.measures.eyes import eyes_in
from rtscreen.measures.names import BANDS
from rtscreen.stages.phases import BREAK, ScoredPhase
from tests.support.planted import SITES, blink, measured, measures, resting, sine
from tests.support.signals import of, plain_layout, write_edf

REST = resting()


@pytest.mark.parametrize("sfreq", [125.0, 128.0, 256.0, 500.0, 2000.0])
def test_powers_agree_with_mne(sfreq):
    samples = resting(60, 2, sfreq)
    found = measures(samples + 3e4, ("O1", "O2"), sfreq)
    size = round(2 * sfreq)
    density, hz = mne.time_frequency.psd_array_welch(
        samples.T, sfreq, n_fft=size, n_overlap=size // 2, window="hann", verbose=False
    )
    for band, (low, high) in BANDS.items():
        expected = density[0, (hz >= low) & (hz < high)].sum() / 2
        assert found.power_uv2["O1"][band] == approx(expected, rel=0.05)
    assert sum(found.relative["O1"].values()) == approx(1, abs=1e-3)


@pytest.mark.parametrize(("exponent", "alpha_hz"), [(0.8, 8.3), (1.5, 10.2), (2.0, 11.9)])
def test_planted_values_are_found_as_specparam_finds_them(exponent, alpha_hz):
    samples = resting(120, exponent=exponent, alpha_hz=alpha_hz) / 2
    samples[:, 3] *= 1.5
    found = measures(samples)
    values = {name: measure.value for name, measure in found.values.items()}
    assert values["aperiodic_exponent"] == approx(exponent, abs=0.06)
    assert values["alpha_peak_hz"] == approx(alpha_hz, abs=0.15)
    assert values["alpha_asymmetry"] == approx(2 * np.log(1.5), abs=0.2)
    assert found.values["alpha_peak_hz"].electrodes == ("O1", "O2")
    with warnings.catch_warnings(action="ignore"):
        fit = pytest.importorskip("specparam").SpectralModel(verbose=False, max_n_peaks=6)
        fit.fit(np.array(found.hz), np.mean(list(found.spectrum.values()), axis=0), [2, 30])
    assert values["aperiodic_exponent"] == approx(fit.get_params("aperiodic")[-1], abs=0.05)


def test_intervals_cover_the_truth():
    found = [measures(resting(60, 2, 128.0, seed=s), ("F3", "F4"), 128.0) for s in range(40)]
    for name, truth in {"alpha_asymmetry": 0, "alpha_peak_hz": 10}.items():
        low, high = np.array([event.values[name].interval for event in found]).T
        assert np.mean((low <= truth) & (truth <= high)) >= 0.85
        assert np.median(high - low) < 0.7


def test_no_alpha_peak_is_an_answer():
    for seed in range(10):
        peak = measures(resting(40, alpha=1, seed=seed)).values["alpha_peak_hz"]
        assert (peak.value, peak.reason[:13]) == (None, "no alpha peak")


@pytest.mark.parametrize("chunk", [37, 256, 5000])
def test_chunks_change_nothing(chunk):
    samples = REST[:12_000] + sine(REST[:12_000], 5.2, 9)
    samples[:, :2] += blink(samples, 12.02, 200) + blink(samples, 31.5, 120)
    samples[6000:6100] = np.nan
    live = [e for e in measured(samples, chunk=chunk, live=True) if not isinstance(e, Trend)]
    assert {"blink", "line"} <= {event.kind for event in of(Artefact, live)}
    assert live == measured(samples)


def test_the_trend_shows_a_change_from_the_first_minute():
    samples = np.vstack((REST, resting(45, alpha_hz=8.5, seed=1)))
    trends = of(Trend, measured(samples, chunk=256, live=True))
    assert trends[0].first_minute == {}
    assert trends[-1].first_minute["alpha_peak_hz"].value == approx(10, abs=0.2)
    assert trends[-1].values["alpha_peak_hz"].value == approx(8.5, abs=0.3)


@pytest.mark.parametrize(
    "names",
    [("Cz",), ("ch1", "ch2"), ("Fp1-F7", "P3-O1"), ("O1", "O1"), tuple(map(str, range(256)))],
)
def test_any_montage_is_measured(names):
    found = measures(resting(20, len(names), 128.0, alpha=30), names, 128.0)
    assert len(found.power_uv2) == len(names)
    assert found.values["alpha_peak_hz"].value == approx(10, abs=0.5)
    assert "frontal electrode" in found.values["alpha_asymmetry"].reason
    assert decode(encode(found)) == found


def test_raw_counts_have_no_absolute_power():
    counts = measures(REST * 4000 + 8e6, layout=plain_layout(SITES, calibrated=False))
    assert (counts.power_uv2, counts.unit) == ({}, "counts")
    assert counts.relative["O1"] == approx(measures(REST).relative["O1"], rel=0.03)


def test_bands_that_the_rate_or_a_filter_removed_are_empty():
    slow = measures(resting(sfreq=50.0), sfreq=50.0)
    assert list(slow.power_uv2["O1"]) == ["delta", "theta", "alpha"]
    assert "rate of 50" in slow.values["theta_beta"].reason
    sections = signal.butter(6, (2, 28), "band", fs=256, output="sos")
    filtered = measures(signal.sosfiltfilt(sections, REST, axis=0))
    assert "own filter" in filtered.reasons["gamma"]
    assert "own filter" in filtered.reasons["delta"]
    assert measures(REST).reasons == {}


@pytest.mark.parametrize("factor", [1e-6, 1e3, 1e6])
def test_a_wrong_unit_gives_no_measures(factor):
    found = measures(REST * factor)
    assert found.power_uv2 == {}
    assert "unit" in found.values["theta_beta"].reason


def test_a_wrong_rate_gives_no_measures():
    found = measures(REST, sfreq=256.0, layout=plain_layout(SITES, 200.0))
    assert found.power_uv2 == {}
    assert "rate" in found.values["alpha_peak_hz"].reason


def test_a_bad_electrode_costs_only_itself():
    samples = REST.copy()
    samples[:, 0] *= 60
    samples[:, 5] = 0
    found = measures(samples)
    assert set(found.reasons) == {"Fp1", "O1"}
    assert min(found.electrode_seconds[name] for name in found.power_uv2) >= 85
    assert found.values["alpha_peak_hz"].electrodes == ("O2",)


def test_marked_spans_and_electrodes_are_left_out():
    samples = REST.copy()
    samples[20 * 256 : 40 * 256] *= 1.6
    found = measures(samples, bad_spans=[BadSpan(20, 20), BadSpan(0, np.inf, ("Cz",))])
    assert (found.clean_seconds, set(found.reasons)) == (68, {"Cz"})
    assert found.power_uv2["O1"] == approx(measures(REST).power_uv2["O1"], rel=0.12)


@pytest.mark.parametrize(
    ("texts", "phases"),
    [
        (("Eyes Open", "EC"), ["eyes open", "eyes closed"]),
        (
            (ScoredPhase("A", "rest, eyes open").marker, ScoredPhase("B", "eyes_closed").marker),
            ["A", "B"],
        ),
    ],
)
def test_alpha_reactivity(texts, phases):
    samples = np.vstack((resting(60, seed=1), 2 * resting(60, seed=2))) / 2
    markers = [Marker(0, texts[0]), Marker(60, texts[1])]
    opened, closed = of(Measures, measured(samples, markers=markers))
    assert [opened.phase, closed.phase] == phases
    assert closed.values["alpha_reactivity"].value == approx(4, rel=0.2)
    assert opened.values["alpha_reactivity"].value is None


def test_a_break_is_in_no_phase():
    markers = [Marker(10, ScoredPhase("A", "A").marker), Marker(40, BREAK + "end")]
    found = measures(REST, markers=markers)
    assert (found.phase, found.seconds, found.clean_seconds) == ("A", 30, 30)


def test_only_words_about_the_eyes_count():
    assert [eyes_in(text) for text in ("ECG off", "video", "eyes open/eyes closed")] == [None] * 3


def test_the_shipped_model_is_left_out_where_it_does_not_fit(tmp_path):
    file = write_edf(tmp_path / "back.edf", REST[:, 5:], SITES[5:])
    events = list(rtscreen.screen(file))
    assert of(Notice, events)[0].code == "measures only"
    assert (type(events[-1]), of(Summary, events)) == (Measures, [])
    with pytest.raises(UserError, match="does not fit"):
        rtscreen.screen(file, "depression")
    with rtscreen.run(file=file, speed=1000, out=tmp_path / "session") as session:
        live = list(session)
    assert "measures only" in [notice.code for notice in of(Notice, live)]
    assert of(Measures, live)[0].values == events[-1].values


def test_guinea_bissau_is_reactive_and_steady(data):
    folder, rises, halves = data / "guinea-bissau", {}, []
    with (folder / "cohort.csv").open() as table:
        rows = list(csv.DictReader(table))
    for row in rows:
        recording = open_recording(folder / row["file"])
        stop = min(128 * int(row["end"]), recording.contents.samples)
        samples = Picker(recording.layout.eeg)(
            recording.contents.values(128 * int(row["start"]), stop)
        ).T
        montage = recording.layout.names, 128.0
        if row["epilepsy"] == "0":
            power = measures(samples, *montage).power_uv2
            alpha = power["O1"]["alpha"] + power["O2"]["alpha"]
            rises.setdefault(row["file"], {})[row["condition"]] = alpha
        if row["condition"] == "eyes closed":
            halves.append([measures(half, *montage).values for half in np.array_split(samples, 2)])
    assert np.mean([a["eyes closed"] > a["eyes open"] for a in rises.values()]) >= 0.85
    for name, target in {"alpha_peak_hz": 0.9, "theta_beta": 0.85, "alpha_asymmetry": 0.85}.items():
        pairs = np.array([[half[name].value for half in both] for both in halves], float)
        pairs = pairs[np.isfinite(pairs).all(axis=1)]
        assert len(pairs) >= 0.8 * len(halves)
        assert np.corrcoef(pairs.T)[0, 1] >= target
