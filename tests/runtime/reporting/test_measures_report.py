"""The clinician's part of the report, and the report of a plain file."""

import re
import shutil

import numpy as np
import pytest

import rtscreen
from rtscreen.bundle.archive import SHIPPED
from rtscreen.events import Artefact, Measures, Summary
from rtscreen.files import open_recording
from rtscreen.files.bad_marks import store_marks
from rtscreen.layout.bad_spans import BadSpan
from rtscreen.reporting.event_log import Record
from rtscreen.reporting.plain_words import plain
from rtscreen.reporting.scalp_maps import COLOURS, scalp_maps
from rtscreen.reporting.timeline import timeline
from rtscreen.wording import interval_text, measure_text
from tests.runtime.reporting.test_report import Page, session
from tests.support.signals import CAP, FRONTAL, eeg, of, write_edf


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    notes = [(0, "eyes closed"), (35, "eyes open")]
    path = tmp_path_factory.mktemp("cap") / "Jane Doe.edf"
    return write_edf(path, eeg(70, CAP, blinks=True), CAP, annotations=notes)


@pytest.fixture
def cap(original, tmp_path):
    return shutil.copy(original, tmp_path / original.name)


def test_a_plain_file_gets_the_measures_of_screen_without_its_name(cap):
    cap.write_bytes(cap.read_bytes()[:-100])  # so that a notice is about the file
    path = rtscreen.report(cap, participant="P9", setup="ward3")
    page = Page(path)
    assert path == cap.with_name("Jane Doe.edf.report.html")
    assert not re.search("Jane|<script|href|src=", path.read_text())
    phases = of(Measures, rtscreen.screen(cap, "none"))
    assert [phase.phase for phase in phases] == ["eyes closed", "eyes open"]
    for name, measure in (item for phase in phases for item in phase.values.items()):
        if measure.value is not None:
            text = f"{measure_text(name, measure.value)} ({interval_text(name, measure.interval)})"
            assert text in page.text
    order = (
        "P9",
        "Measures",
        "Spectrum",
        "over the scalp",
        "Artefacts by",
        "Depression:",
        "Details",
    )
    places = [page.text.index(words) for words in order]
    assert places == sorted(places)
    assert "Notice" in page.text


def test_the_first_part_has_no_option_or_p_value(edf, tmp_path):
    path = rtscreen.report(edf, out=tmp_path, setup="mumtaz2016", show_unvalidated=True)
    first = Page(path).text.split("EEG report")[-1].split("Details")[0]
    assert not re.search(r"--\w|`|p = |\de-\d", first)
    assert "over the scalp" not in first, "three electrodes make no map"
    assert "Caution." in first
    assert (
        plain("It is low. Give it with --reference. Age predicts it (p = 3e-08).") == "It is low."
    )


def test_only_a_report_of_the_same_recording_is_replaced(cap, edf, tmp_path):
    out = tmp_path / "r.html"
    for _ in range(2):
        rtscreen.report(edf, out=out, model="none")
    (own := tmp_path / "notes.html").write_text("mine")
    for taken in (out, own, cap, tmp_path / "nowhere" / "r.html"):
        before = taken.exists() and taken.read_bytes()
        with pytest.raises(rtscreen.UserError, match="--out"):
            rtscreen.report(cap, out=taken)
        assert (taken.exists() and taken.read_bytes()) == before


@pytest.mark.parametrize("name", ["plain", "guided"])
def test_a_stored_session_gets_measures_and_keeps_its_results(data, tmp_path, name):
    folder, given = shutil.copytree(data / "released-1" / name, tmp_path / name), []
    page = Page(rtscreen.report(folder, on_measures=given.append, on_summary=given.append))
    assert of(Summary, given) == of(Summary, Record(folder))
    ratio = of(Measures, given)[0].values["theta_beta"].value
    assert f"{ratio:.2f} (" in page.text
    log = (data / "released-1" / name / "events.jsonl").read_bytes()
    assert (folder / "events.jsonl").read_bytes() == log


def test_a_session_obeys_its_review_and_keeps_its_log(edf, tmp_path):
    bundle_copy = shutil.copy(SHIPPED / "depression.rtmodel", tmp_path / "m.rtmodel")
    folder, given = tmp_path / "s", []
    live = session(edf, folder, model=bundle_copy, duration=70)
    log, marks = (folder / "events.jsonl").read_bytes(), folder / "raw.xdf.marks.json"
    store_marks(open_recording(folder), marks, [BadSpan(10, 10, ()), BadSpan(0, 70, ("Fp1",))])
    page = Page(rtscreen.report(folder, on_measures=given.append, on_summary=given.append))
    measures, summary = given
    assert (set(measures.power_uv2), measures.clean_seconds < 60) == ({"Fz", "Fp2"}, True)
    assert summary.usable_windows == 0 < live.usable_windows
    assert "marked bad is left out." in page.text
    assert (folder / "events.jsonl").read_bytes() == log
    bundle_copy.unlink()
    text = Page(rtscreen.report(folder)).text
    assert ("its result is left out" in text, "Depression:" in text) == (True, False)
    marks.write_text("{")
    with pytest.raises(rtscreen.UserError, match="marks"):
        rtscreen.report(folder)


def test_a_map_is_darkest_where_the_power_is():
    powers = {name: {"alpha": 100.0 if name == "O1" else 1.0} for name in CAP}
    colour, path = scalp_maps({"": powers}).maps[""]["alpha"].layers[-1]
    right, down = np.array(re.findall(r"-?\d+", path), float).reshape(-1, 2).mean(axis=0)
    assert (colour, right < -10, down > 60) == (COLOURS[-1], True, True)
    even = {name: {"alpha": 10.0 + i / 100} for i, name in enumerate(CAP)}
    assert len(scalp_maps({"": even}).maps[""]["alpha"].layers) < len(COLOURS) - 2
    assert not scalp_maps({"": {name: powers[name] for name in CAP[:8]}}).maps, "only the front"


def test_the_timeline_of_eight_hours_shows_shares_and_stays_small():
    blinks = [Artefact(at, 0.4, "blink", ("Fz",)) for at in range(0, 28_800, 4)]
    paths = timeline([*blinks, Artefact(14_400, np.inf, "marked", ("Fp2",))], [], FRONTAL, 28_800)
    assert paths == {"blink": "M0 19h500v-2h-500z", "marked": "M250 29h250v-8h-250z"}
