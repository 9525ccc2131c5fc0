import numpy as np
import pytest
from pytest import approx

from rtscreen.events import Artefact, Measures
from rtscreen.layout.bad_spans import BadSpan
from rtscreen.quality.electrode_check import check_fit
from rtscreen.session.outputs.traces import Traces
from rtscreen.stages.filter import BandPass
from rtscreen.stages.gate import Gate
from rtscreen.stages.graph import Graph, GraphSettings
from rtscreen.stages.timeline import Timeline
from rtscreen.verdicts.headset_off import HeadsetOff
from tests.support.planted import SITES, artefacts, blink, measured, measures, resting, sine
from tests.support.signals import of, plain_layout, stamped

REST = resting(60, exponent=1.2)


def windows(samples, gate, bad_spans=(), chunk=None):
    settings = GraphSettings((("Fp1",), ("Fp2",)), 128.0, 2.0, (BandPass(4, 27),), gate)
    layout = plain_layout(SITES)
    graph = Graph(settings, layout, bad_spans=bad_spans)
    stretches = Timeline(layout).runs([chunk or stamped(samples)])
    return [window for stretch in stretches for window in graph.push(stretch)]


@pytest.mark.parametrize("sfreq", [128.0, 250.0, 2000.0])
@pytest.mark.parametrize("microvolts", [80, -350])
@pytest.mark.parametrize("front", [("Fp1", "Fp2"), ("AF3", "AF4")])
def test_a_blink_is_found_with_its_time_and_electrodes(sfreq, microvolts, front):
    samples = resting(20, 3, sfreq, exponent=1.2) / 2
    samples[:, :2] += blink(samples, 9.97, microvolts, sfreq)
    found = artefacts(samples, (*front, "O1"), sfreq)
    assert {event.kind for event in found} == {"blink"}
    assert {name for event in found for name in event.channels} == set(front)
    assert all(e.start < 9.8 and 10.15 < e.start + e.seconds < 10.8 for e in found)


SPOILT = {
    "muscle": lambda count: 40 * np.random.default_rng(0).standard_normal(count),
    "pop": lambda count: 150 * np.exp(-np.arange(count) / 20),
    "movement": lambda count: 300 * np.sin(np.linspace(0, 2 * np.pi, count)),
}


@pytest.mark.parametrize("kind", SPOILT)
def test_each_kind_is_named_and_left_out(kind):
    samples = REST.copy()
    samples[5200:5456, 4] += SPOILT[kind](256)
    events = measured(samples)
    assert kind in [event.kind for event in of(Artefact, events)]
    assert all(e.channels == ("Cz",) and 19 < e.start < 22 for e in of(Artefact, events))
    assert events[-1].power_uv2["Cz"] == approx(measures(REST).power_uv2["Cz"], rel=0.1)


@pytest.mark.parametrize("alpha_hz", [8.0, 10.0, 12.5])
def test_strong_alpha_is_no_artefact(alpha_hz):
    swell = np.clip(sine(REST, 0.1, 3), 0, 1)
    assert artefacts(REST + swell * sine(REST, alpha_hz, 100)) == []


@pytest.mark.parametrize("hz", [50.05, 59.9])
def test_steady_mains_and_drift_cost_nothing(hz):
    samples = REST + sine(REST, hz, 500) + np.arange(len(REST))[:, None]
    found, clean = measures(samples), measures(REST)
    assert found.clean_seconds == clean.clean_seconds
    assert found.power_uv2["O1"] == approx(clean.power_uv2["O1"], rel=0.02)


def test_the_fit_check_and_the_bars_agree_with_that():
    samples, layout = REST[:1024] + sine(REST[:1024], 50, 200), plain_layout(SITES)
    assert check_fit(samples, layout) == [None] * 7
    traces = Traces(layout)
    for stretch in Timeline(layout).runs([stamped(samples)]):
        traces.push(stretch)
    assert sum(traces.signal(["mains"] * 7).bands.values()) == approx(1, abs=0.01)


@pytest.mark.parametrize("hz", [4.0, 5.25, 6.1, 7.0, 7.2])
@pytest.mark.parametrize("microvolts", [6, 30])
def test_a_narrow_line_is_neither_theta_nor_alpha(hz, microvolts):
    plain = resting(60, exponent=1.2, alpha=1)
    events = measured(plain + sine(plain, hz, microvolts))
    [found] = of(Measures, events)
    assert of(Artefact, events)
    assert all(e.kind == "line" and abs(e.hz - hz) <= 0.3 for e in of(Artefact, events))
    assert found.power_uv2["Cz"] == approx(measures(plain).power_uv2["Cz"], rel=0.25)
    assert found.values["alpha_peak_hz"].value is None


def test_a_recipe_can_ask_for_the_artefact_gate():
    samples = REST + sine(REST, 50, 200)
    samples[:, :2] += blink(samples, 21, 100) + blink(samples, 41.7, 100)
    assert {window.reason for window in windows(samples, Gate())[1:]} == {None}
    lost = {w.start: w.reason for w in windows(samples, Gate(artefacts=True))[1:] if w.reason}
    assert lost == {20: "blink", 40: "blink"}


def test_marked_windows_are_unusable_but_the_headset_was_not_off():
    found = windows(REST, Gate(), [BadSpan(10.5, 19.5), BadSpan(0, np.inf, ("O1",))])
    assert [w.start for w in found if w.reason == "marked"] == list(range(10, 30, 2))
    headset = HeadsetOff(2.0)
    for window in found:
        headset.window(window)
    assert headset.put_on == []


def test_windows_after_a_gap_are_lost_to_it():
    chunk = stamped(REST)
    chunk.stamps[5120:] += 3
    assert [w.reason for w in windows(REST, Gate(), chunk=chunk) if w.reason] == ["settling", "gap"]
