import json
import subprocess
import sys
from importlib.metadata import version

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController

import rtscreen
from rtscreen.events import Gap, Mark, Notice, Settled, Window
from rtscreen.layout.chunk import Chunk, join
from tests.support.processes import assert_refused, cli
from tests.support.signals import assert_same_results, eeg, of, stamped, write_edf, write_xdf


def outcome(events):
    return list(events)[-1].targets["depression"]


def test_blocks_settle_when_full_at_an_artefact_and_at_the_end(edf, model):
    events = list(rtscreen.screen(edf, model))
    windows, blocks = of(Window, events), of(Settled, events)
    assert [w.index for w in windows] == list(range(50))
    assert (windows[0].reason, windows[10].reason) == ("settling", "amplitude")
    assert [block.indices for block in blocks[:2]] == [list(range(1, 9)), [9]]
    assert [i for b in blocks for i in b.indices] == [w.index for w in windows if w.usable]
    assert blocks[0].scores["depression"][-1] == windows[8].scores["depression"]
    assert blocks[0].scores["depression"][0] != windows[1].scores["depression"]
    settled = np.hstack([block.scores["depression"] for block in blocks])
    assert outcome(events).mean == pytest.approx(settled.mean())


def test_screening_leaves_the_slow_imports_alone(edf):
    script = "import sys, rtscreen; list(rtscreen.screen(sys.argv[1])); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", script, edf], text=True).split())
    assert "onnxruntime" in modules
    assert not modules & {"pandas", "torch"}


def test_after_a_gap_nothing_of_the_past_remains(tmp_path, model):
    whole = stamped(eeg(30))
    before, after = whole.part(0, 9 * 256), whole.part(10 * 256, None)
    gapped = list(rtscreen.screen(write_xdf(tmp_path / "a.xdf", join([before, after])), model))
    alone = list(rtscreen.screen(write_xdf(tmp_path / "b.xdf", after), model))
    assert [(gap.start, gap.seconds) for gap in of(Gap, gapped)] == [(9.0, 1.0)]
    found, expected = of(Settled, gapped)[1], of(Settled, alone)[0]
    assert found.scores["depression"] == pytest.approx(expected.scores["depression"], abs=1e-5)


@pytest.mark.parametrize("setup", [None, "our-clinic"])
def test_there_is_a_score_but_no_verdict_without_a_known_setup(edf, model, setup):
    found = outcome(rtscreen.screen(edf, model, setup=setup))
    assert found.verdict == "unvalidated"
    assert 0 < found.score < 1
    assert "mumtaz2016" in found.why


def test_a_declared_setup_gives_a_verdict_on_real_eeg(data, model):
    file = data / "mumtaz2016" / "MDD S1 EC.edf"
    assert outcome(rtscreen.screen(file, model, setup="mumtaz2016")).verdict == "positive"


@pytest.mark.parametrize(
    ("labels", "sfreq", "fact"),
    [
        (("Fp1", "Fz", "Fp2"), 500.0, "rate 500 Hz"),
        (("Fp1-A1", "Fz-A1", "Fp2-A1"), 256.0, "reference A1"),
        (("Fp1", "Fpz", "Fp2"), 256.0, "electrodes Fp1 Fpz Fp2"),
    ],
)
def test_a_fact_disqualifies_a_declared_setup(tmp_path, model, labels, sfreq, fact):
    file = write_edf(tmp_path / "a.edf", eeg(80, sfreq=sfreq), labels, sfreq)
    found = outcome(rtscreen.screen(file, model, setup="mumtaz2016"))
    assert found.verdict == "unvalidated"
    assert fact in found.why


def test_a_flat_signal_has_no_score(tmp_path, model):
    file = write_xdf(tmp_path / "a.xdf", stamped(np.full((2560, 3), 7.0)))
    found = outcome(rtscreen.screen(file, model, setup="mumtaz2016"))
    assert (found.verdict, found.score) == ("insufficient_signal", None)


@pytest.mark.parametrize("factor", [1e-6, 1e-3, 1e3, 1e6])
def test_a_wrong_unit_is_never_scored(tmp_path, model, factor):
    events = []
    file = write_xdf(tmp_path / "a.xdf", stamped(eeg(20) * factor))
    with pytest.raises(rtscreen.UserError, match="--unit"):
        events.extend(rtscreen.screen(file, model))
    assert not any(window.usable for window in of(Window, events))


def test_a_doubtful_unit_gets_one_message(edf):
    result = cli("screen", edf, "--unit", "mV")
    assert_refused(result, "--unit")
    assert result.stdout == ""


def test_a_session_whose_record_is_damaged_still_screens(tmp_path, model):
    file = write_xdf(tmp_path / "raw.xdf", stamped(eeg(20)))
    (tmp_path / "events.jsonl").write_bytes(b'{"type":"started","sou')
    assert_same_results(list(rtscreen.screen(tmp_path, model)), list(rtscreen.screen(file, model)))


def test_the_true_unit_can_be_given(tmp_path, model):
    right = write_xdf(tmp_path / "a.xdf", stamped(eeg(20)))
    wrong = write_xdf(tmp_path / "b.xdf", stamped(eeg(20) * 1e-6))
    found = rtscreen.screen(wrong, model, overrides=rtscreen.Overrides(unit="V"))
    assert_same_results(list(found), list(rtscreen.screen(right, model)))


def test_a_wrong_rate_is_never_scored_and_both_rates_are_named(tmp_path, model):
    events = []
    file = write_xdf(tmp_path / "a.xdf", Chunk(eeg(20), np.arange(5120) / 256), sfreq=128.0)
    with pytest.raises(rtscreen.UserError, match=r"128 Hz.*256 samples"):
        events.extend(rtscreen.screen(file, model))
    assert not any(window.usable for window in of(Window, events))
    assert [notice.code for notice in of(Notice, events)] == ["rate"]


def test_annotations_become_markers(tmp_path, model):
    file = write_edf(tmp_path / "a.edf", eeg(10), annotations=[(3.5, "eyes closed")])
    marks = of(Mark, rtscreen.screen(file, model))
    assert [(mark.start, mark.text) for mark in marks] == [(3.5, "eyes closed")]


def test_json_lines_have_the_documented_fields(edf):
    lines = [json.loads(line) for line in cli("screen", edf, "--json").stdout.splitlines()]
    fields = {line["type"]: set(line) for line in lines}
    assert all({"version", "session"} <= found for found in fields.values())
    assert {"model", "index", "start", "seconds", "usable", "reason", "scores"} <= fields["window"]
    assert {"model", "indices", "scores"} <= fields["settled"]
    assert set(lines[-1]["targets"]["depression"]) >= {"score", "interval", "verdict", "why"}


def test_each_mistake_gets_one_message_and_exit_2(tmp_path, edf):
    (text := tmp_path / "notes.edf").write_text("not EEG")
    occipital = write_edf(tmp_path / "back.edf", eeg(10), ("Fp1", "O1", "O2"))
    assert_refused(cli("screen", edf, "--model", text), "damaged")
    assert_refused(cli("screen", edf, "--unit", "V"), "--unit")
    result = cli("screen", text, occipital, tmp_path / "absent.edf", edf, "--model", "depression")
    assert_refused(result, "notes.edf", "Fp2", "--model none", "no file")
    assert "unvalidated" in result.stdout, "the good file is still screened"


def test_inspect_gives_the_size_of_a_known_rhythm(tmp_path):
    rhythm = 20 * np.sqrt(2) * np.sin(2 * np.pi * 10 * np.arange(2560) / 256)
    file = write_edf(tmp_path / "a.edf", rhythm[:, None] / 1e3 + 5, ["EEG T3-REF"], unit="mV")
    facts = json.loads(cli("inspect", file, "--json").stdout)
    assert (facts["sfreq"], facts["seconds"], facts["gaps"]) == (256, 10, [])
    assert facts["rms_uv"] == {"T7": pytest.approx(20, rel=0.01)}


def test_the_version_is_the_distributions():
    assert cli("--version").stdout.split() == ["rtscreen", version("rtscreen")]


def test_the_callers_blas_threads_are_its_own_between_events(edf, model):
    blas = ThreadpoolController().select(user_api="blas")
    with blas.limit(limits=2):
        threads = {lib["num_threads"] for _ in rtscreen.screen(edf, model) for lib in blas.info()}
    assert threads == {2}


def test_of_several_files_one_that_is_refused_is_raised_after_the_rest(edf, model, tmp_path):
    events = []
    with pytest.raises(rtscreen.UserError, match=r"missing\.edf"):
        events.extend(rtscreen.screen([tmp_path / "missing.edf", edf], model))
    assert outcome(events) == outcome(rtscreen.screen(edf, model))
