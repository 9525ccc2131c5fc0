"""A blind session keeps every result on record, and shows its operator none."""

import shutil
import threading

import pytest

import rtscreen
from rtscreen.dashboard.bed import draw
from rtscreen.dashboard.feed import Feed
from rtscreen.dashboard.plain_text import lines
from rtscreen.dashboard.ward import Ward
from rtscreen.dashboard.ward_table import draw_table
from rtscreen.events import Background, Measures, Signal, Snapshot, Summary, Window, encode
from rtscreen.reporting.event_log import Record
from tests.runtime.dashboard.test_dashboard import text_of
from tests.support.processes import cli
from tests.support.signals import of

RESULTS = (b'"score"', b'"verdict"', b'"value"', b'"alpha"', b'"scores":{"', b'"spectrum"')


@pytest.fixture(scope="module")
def blind(edf, model, tmp_path_factory):
    """The folder, what the caller got, and what a monitor got with the bed open."""
    folder, watched = tmp_path_factory.mktemp("blind"), []
    (site := folder / "site.toml").write_text("blind = true")
    options = {"model": model, "setup": "mumtaz2016", "speed": 15, "duration": 45}
    with rtscreen.run(site=site, file=edf, out=folder / "s", **options) as session:

        def watch():
            with Feed([session.address], duration=30) as feed:
                feed.open(session.id)
                while not feed.over:
                    watched.extend(feed.receive(0.1))

        (thread := threading.Thread(target=watch)).start()
        got = list(session)
    thread.join()
    return session.folder, got, watched


def results_in(events):
    text = b"".join(map(encode, events))
    return [key for key in RESULTS if key in text]


def test_only_the_record_holds_results(blind):
    folder, got, watched = blind
    assert of(Signal, watched)
    assert results_in(got) == results_in(watched) == []
    assert not any(
        any(m.history["depression"]) for s in of(Snapshot, watched) for m in s.models.values()
    )
    record = list(Record(folder))
    assert results_in(record) == list(RESULTS)
    assert [w.usable for w in of(Window, got)] == [w.usable for w in of(Window, record)]
    assert isinstance(got[-1], Summary)
    assert not of(Measures | Background, got)


def test_the_views_show_the_signal_and_its_quality(blind):
    _, got, watched = blind
    ward, screens = Ward(), ["\n".join(text for event in got for text in lines(event, True))]
    for event in ward.update(watched):
        if isinstance(event, Snapshot):
            (bed,) = ward.beds.values()
            screens.append(text_of(draw(bed.shown(), bed.signal, 80, 24, show_unvalidated=True)))
            screens.append(text_of(draw_table([bed], 0, None, 80, 24, True)[2]))
    assert all("blind" in text.lower() for text in screens)
    assert all(words in "".join(screens) for words in ("Fp1", "µV", "clean", "usable"))
    assert not any(words in "".join(screens).lower() for words in ("alpha", "theta", "score 0"))


def test_the_report_is_blind_until_it_is_unblinded(blind, tmp_path):
    folder = shutil.copytree(blind[0], tmp_path / "s")
    pages, given = [(folder / "report.html").read_text()], []
    log = folder / "events.jsonl"
    log.write_text("x" + log.read_text())  # even with its first line lost
    pages.append(
        rtscreen.report(folder, on_measures=given.append, on_summary=given.append).read_text()
    )
    assert of(Summary, given)
    assert results_in(given) == []
    pages.append(rtscreen.report(folder / "raw.xdf").read_text())
    whole = rtscreen.report(folder, unblind=True)
    pages.append((folder / "report.html").read_text())
    for words in ("Theta/beta", "Spectrum of", "Depression:", "Band power by"):
        assert words in whole.read_text()
        assert not any(words in page for page in pages)
    assert all("Artefacts by electrode" in page for page in pages)


def test_screening_it_shows_no_result_until_it_is_unblinded(blind, edf, model, tmp_path):
    folder = shutil.copytree(blind[0], tmp_path / "s")
    export = rtscreen.export(folder)
    for path in (folder, folder / "raw.xdf", export, tmp_path):
        told = []
        assert results_in(rtscreen.screen(path, model, tell=told.append)) == []
        assert "--unblind" in told[-1]
    assert "Theta/beta" not in rtscreen.report(export).read_text()
    whole = list(rtscreen.screen(folder / "raw.xdf", model, unblind=True))
    stored = of(Summary, Record(folder))[-1].targets["depression"]
    assert whole[-1].targets["depression"].why == stored.why  # under the session's own set-up

    hidden, shown = rtscreen.screen([folder, edf], "none", out=tmp_path / "both.csv").rows
    assert hidden["clean_seconds"]
    assert "theta_beta" in shown.keys() - hidden.keys()
    (row,) = rtscreen.screen(folder, model, out=tmp_path / "all.csv", unblind=True).rows
    assert row["depression_verdict"] == stored.verdict


def test_playing_it_again_is_blind_too(blind, tmp_path):
    with rtscreen.run(file=blind[0], speed=100, out=tmp_path / "s") as session:
        assert results_in(session) == []
    assert results_in(Record(session.folder))


def test_a_blind_studys_added_files_are_blind_too(edf, tmp_path):
    (site := tmp_path / "site.toml").write_text("blind = true")
    rtscreen.study_new(study := tmp_path / "study", site=site)
    rtscreen.study_add(study, edf, participant="P1", visit="1")
    events = list(rtscreen.screen(study))
    assert of(Summary, events)
    assert results_in(events) == []


@pytest.mark.parametrize("option", ["--show-unvalidated", "--publish-scores"])
def test_what_would_unblind_it_is_refused(edf, tmp_path, option):
    done = cli("run", "--file", edf, "--out", tmp_path / "s", "--blind", option)
    assert (done.returncode, option in done.stderr) == (2, True)
    assert not (tmp_path / "s").exists()
