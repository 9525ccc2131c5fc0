"""When a score has grounds: the set-up, the phase, and one person under the headset."""

import numpy as np
import pytest
from msgspec.structs import replace

import rtscreen
from rtscreen.bundle.manifest import Target
from rtscreen.events import Gap, Mark, Settled, Window
from rtscreen.files.xdf.writer import Recorder
from rtscreen.layout.chunk import Chunk, Marker, join
from rtscreen.layout.resolve import resolve
from rtscreen.verdicts.setups import model_objection
from rtscreen_offline.cohorts import load_cohort
from rtscreen_offline.datasets.dataset import prepare
from tests.support.cached import quick
from tests.support.signals import FRONTAL, eeg, of, plain_header, stamped, write_edf, write_xdf
from tests.support.sources import microvolts

EARS = rtscreen.Overrides(reference="linked ears")
CALLS = ("positive", "negative", "inconclusive")
CLOSED = "rtscreen phase: baseline (condition: Rest - eyes closed)"


@pytest.fixture(scope="module")
def people(data):
    """(samples, electrodes) of a patient and of a control, as Mumtaz2016 recorded them."""
    files = [data / "mumtaz2016" / f"{name} EC.edf" for name in ("MDD S1", "H S2")]
    names = rtscreen.inspect(files[0]).eeg_channels
    return [microvolts(file)[: 200 * 256, list(map(names.index, FRONTAL))] for file in files]


def screened(file, model, overrides=EARS, **options):
    return list(rtscreen.screen(file, model, setup="mumtaz2016", overrides=overrides, **options))


def recorded(path, chunk, marks):
    """As a session writes it: each marker, by its sample's number, after that sample's second."""
    recorder = Recorder(path, plain_header(), resolve(plain_header()))
    for first in range(0, len(chunk.stamps), 256):
        recorder.write(chunk.part(first, first + 256))
        for sample, text in marks.items():
            if first <= sample < first + 256:
                recorder.mark(Marker(chunk.stamps[sample], text))
    recorder.close()
    return path


def test_a_source_that_states_no_reference_does_not_match(people, model, tmp_path):
    file = write_edf(tmp_path / "a.edf", people[0])
    unstated = screened(file, model, rtscreen.Overrides())
    outcome = unstated[-1].targets["depression"]
    assert (outcome.verdict, outcome.grounded) == ("unvalidated", False)
    assert "--reference" in outcome.why
    assert {w.grounded["depression"] for w in of(Window, unstated) if w.usable} == {False}

    stated = screened(file, model)
    outcome = stated[-1].targets["depression"]
    assert (outcome.verdict, outcome.grounded, outcome.caveat) == ("positive", True, None)
    caveats = [w.caveats.get("depression") for w in of(Window, stated) if w.usable]
    assert caveats[:8] == ["checking the signal"] * 8
    assert set(caveats[16:]) == {None}
    assert all(of(Settled, stated)[-1].grounded["depression"])


@pytest.mark.parametrize(("low", "expected"), [(0.5, True), (0.51, False)])
def test_a_state_must_have_beaten_chance(model, low, expected):
    results = {"targets": {"arousal": {"participant": {"intervals": {"auc": [low, 0.9]}}}}}
    manifest = replace(model.manifest, card=replace(model.manifest.card, results=results))
    assert bool(model_objection(manifest, None, Target("arousal", "state"))) == expected


@pytest.mark.parametrize(
    ("phases", "called"),
    [
        ('{name = "eyes open", seconds = 80}', False),
        ('{name = "eyes open", seconds = 300}, {name = "rest, eyes closed", seconds = 9}', False),
        ('{name = "baseline", condition = "Rest, eyes closed", seconds = 80}', True),
    ],
)
def test_only_the_tested_condition_gets_a_verdict(people, model, tmp_path, phases, called):
    (plan := tmp_path / "plan.toml").write_text(f"phase = [{phases}]")
    options = {"phases": plan, "setup": "mumtaz2016", "overrides": EARS, "out": tmp_path / "s"}
    file = write_edf(tmp_path / "Jane Doe.edf", people[0])
    with rtscreen.run(file=file, model=model, speed=60, **options) as session:
        session.next_phase()
        live = list(session)
    again = screened(session.folder, model)
    for events in (live, again):
        assert (events[-1].targets["depression"].verdict in CALLS) == called
        assert any(w.grounded.get("depression") for w in of(Window, events)) == called
    assert [w.phase for w in of(Window, live)] == [w.phase for w in of(Window, again)]
    assert not any(b"Jane" in path.read_bytes() for path in session.folder.iterdir())


@pytest.mark.parametrize("step", [3, 45, 5000])
def test_markers_keep_their_place_when_the_clock_steps_back(model, tmp_path, step):
    chunk = stamped(eeg(60), start=9000.0)
    chunk.stamps[20 * 256 :] -= step
    marks = {
        0: "rtscreen phase: one",
        19 * 256: "x",
        21 * 256: "y",
        30 * 256: "rtscreen phase: two",
    }
    file = recorded(tmp_path / "a.xdf", chunk, marks)
    with rtscreen.run(file=file, model=model, speed=100, out=tmp_path / "s") as session:
        live = list(session)
    exported = rtscreen.export(file, "csv")
    for events in (live, *(screened(each, model) for each in (file, session.folder, exported))):
        assert [mark.start for mark in of(Mark, events)] == pytest.approx([0, 19, 21, 30])
        assert events[-1].phases["two"]["depression"].clean_seconds == 30


def two_people(people, between):
    first, second = (stamped(samples[: 100 * 256]) for samples in people)
    noise = np.random.default_rng(0).standard_normal((40 * 256, 3))
    off = {
        "gap": noise[:0],
        "flat": 0 * noise[:2048],
        "loose": 900 * noise[:3072],
        "desk": 20 * noise,
    }
    samples = join([first, stamped(off[between]), second]).samples
    chunk = stamped(samples)
    chunk.stamps[100 * 256 :] += 6 * (between == "gap")
    return chunk


@pytest.mark.parametrize("between", ["gap", "flat", "loose", "desk"])
def test_no_verdict_spans_a_time_when_the_headset_was_off(people, model, tmp_path, between):
    summary = screened(write_xdf(tmp_path / "a.xdf", two_people(people, between)), model)[-1]
    whole = summary.targets["depression"]
    assert (whole.verdict, whole.caveat) == ("unvalidated", "the headset was taken off")
    first, second = (found["depression"] for found in summary.phases.values())
    assert first.mean > 0.5 > second.mean


def test_a_guided_session_of_one_participant_may_span_it(people, model, tmp_path):
    file = recorded(tmp_path / "a.xdf", two_people(people[:1] * 2, "flat"), {0: CLOSED})
    assert screened(file, model)[-1].targets["depression"].verdict == "unvalidated"
    assert screened(file, model, participant="P1")[-1].targets["depression"].verdict == "positive"


@pytest.mark.parametrize("value", [3e38, -1e9])
def test_an_impossible_sample_is_a_break(model, tmp_path, value):
    samples = eeg(30).astype(np.float32)
    samples[2560, 1] = value
    file = write_xdf(tmp_path / "a.xdf", Chunk(samples, stamped(samples).stamps))
    events = screened(file, model)
    assert [gap.cause for gap in of(Gap, events)] == ["invalid"]
    assert all(window.usable for window in of(Window, events) if window.start > 12)
    assert np.abs(microvolts(rtscreen.export(file))).max() < 1000
    assert rtscreen.inspect(file).rms_uv["Fz"] < 20


def test_a_cohort_takes_only_a_sessions_scored_phases(tmp_path):
    seconds = {
        0: "rtscreen break: fit check",
        10: CLOSED,
        20: "rtscreen: paused",
        30: "rtscreen: resumed",
        40: "rtscreen break: break",
        50: "rtscreen phase: eyes open",
        58: "rtscreen break: end",
    }
    marks = {256 * second: text for second, text in seconds.items()}
    for person in (0, 1):
        recorded(tmp_path / f"{person}.xdf", stamped(eeg(70, seed=person)), marks)

    def windows(row_condition="", **options):
        rows = (f"{person}.xdf,P{person},{person},{row_condition}\n" for person in (0, 1))
        (table := tmp_path / "t.csv").write_text(
            "file,participant,label,condition\n" + "".join(rows)
        )
        dataset = prepare(load_cohort(table, ("depression",), **options), quick())
        return dataset.cohort.condition, [
            s for cached in dataset.recordings[:1] for s in cached.info.starts
        ]

    closed = ("Rest - eyes closed", [10, 12, 14, 16, 18, 30, 32, 34, 36, 38])
    assert windows("baseline") == windows(condition="rest, eyes closed") == closed
    assert windows("eyes open") == windows(condition="Eyes Open") == ("eyes open", [50, 52, 54, 56])
    with pytest.raises(rtscreen.UserError, match="mixes the conditions"):
        windows()
    with pytest.raises(rtscreen.UserError, match="no clean phase music"):
        windows("music")


@pytest.mark.parametrize("suffix", [".f32", ".json"])
def test_an_emptied_file_of_features_is_made_again(tmp_path, suffix):
    from rtscreen_offline.cohorts.cohort import Entry
    from rtscreen_offline.datasets.feature_cache import Cache

    cache, entry = Cache(quick()), Entry(write_edf(tmp_path / "a.edf", eeg(10)), "P1", (1,))
    before = cache.recording(entry).read(0, 4).tobytes()
    cache.recording(entry).path.with_suffix(suffix).write_bytes(b"")
    assert cache.recording(entry).read(0, 4).tobytes() == before
