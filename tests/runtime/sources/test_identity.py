"""One person's signal, or one bed's markers, never pass for another's."""

import signal
import sys
import threading
from contextlib import closing
from types import SimpleNamespace

import pylsl
import pytest
import pyxdf
from msgspec.structs import replace

import rtscreen
from rtscreen import UserError
from rtscreen.events import Mark, Notice, Summary, Window
from rtscreen.layout.chunk import Marker
from rtscreen.session.outputs.score_outlet import ScoreOutlet
from rtscreen.sources import lsl, simulated
from rtscreen.sources.discovery import describe, find, look
from rtscreen.sources.lsl import LslSource
from rtscreen.sources.markers import MarkerInlet
from rtscreen.sources.outlet import Outlet
from rtscreen.sources.source_ids import names_a_headset
from tests.support.processes import outlet, send, started, unique, until, wait_until
from tests.support.signals import FRONTAL, eeg, of, stamped, write_edf
from tests.support.sources import Tap, microvolts


@pytest.mark.parametrize(
    ("name", "source_id", "proves"),
    [
        ("EEG", "", False),
        ("bed 1", "bed 1", False),
        ("bed 1", "rtscreen bed 1", False),
        ("Bed 1", "bed_1_source", False),
        ("EEG", "MNE-LSL", False),
        ("obci_eeg1", "openbcigui", False),
        ("EEG", "-4021985512386017731", False),
        ("BioSemi", "myuid34234", False),
        ("Muse", "MuseNone", False),
        ("Muse", "Muse00:55:DA:B0:12:34", True),
        ("UN-2019.05.51", "UN-2019.05.51", True),
        ("EEG", "SN4711", True),
        ("EEG", "headset-B", True),
    ],
)
def test_which_ids_name_a_headset(name, source_id, proves):
    assert names_a_headset(source_id, name) == proves


def headset(name, source_id, serial=None):
    info = pylsl.StreamInfo(name, "EEG", 3, 256, "double64", source_id)
    info.set_channel_labels(list(FRONTAL))
    info.set_channel_units("microvolts")
    if serial:
        info.desc().append_child("acquisition").append_child_value("serial_number", serial)
    return pylsl.StreamOutlet(info)


def tapped(sender, name):
    tap = Tap(LslSource(name))
    tap.until(sender.have_consumers)
    send(sender, stamped(eeg(1)))
    tap.take(256)
    return tap


def test_a_second_sender_ends_the_session_in_good_order(model, tmp_path, monkeypatch):
    monkeypatch.setattr(lsl, "GRACE", 0.5)
    first = outlet(name := unique(), source_id=(serial := unique("SN1")))
    with rtscreen.run(stream=name, model=model, out=tmp_path) as session:
        send(first, stamped(eeg(4)))
        events = until(session, lambda event: isinstance(event, Window) and event.index == 1)
        second = outlet(name, source_id=unique("SN2"))
        del first
        with pytest.raises(UserError, match="source id differs"):
            events.extend(session)
    assert not second.have_consumers()
    assert not any("is back" in notice.message for notice in of(Notice, events))
    assert isinstance(events[-1], Summary)
    assert (tmp_path / "report.html").exists()
    assert len(microvolts(tmp_path)) == 1024
    assert pyxdf.resolve_streams(tmp_path / "raw.xdf")[0]["source_id"] == serial


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (("SN11",), ("SN11",), None),
        (("a program", "SN12"), ("a program", "SN12"), None),
        (("SN13", "1"), ("SN13", "2"), "serial number differs"),
        (("MNE-LSL",), ("MNE-LSL",), "does not tell one headset from another"),
        (("",), ("",), "does not tell one headset from another|at once"),
    ],
)
def test_a_restart_resumes_only_with_proof(before, after, words, monkeypatch):
    monkeypatch.setattr(lsl, "GRACE", 0.1)
    sender = headset(name := unique(), *before)
    tap = tapped(sender, name)
    with closing(tap.source):
        del sender
        sender = headset(name, *after)
        if words:
            with pytest.raises(UserError, match=words):
                tap.until(sender.have_consumers)
        else:
            tap.until(sender.have_consumers)
            assert tap.notes == [f"The stream {name} is back."]


def test_what_ran_beside_our_sender_is_no_restart_of_it():
    first = headset(name := unique(), serial := unique("SN1"))
    tap = tapped(first, name)
    with closing(tap.source):
        twin = headset(name, serial)
        tap.source.read(0.05)
        del first
        with pytest.raises(UserError, match=r"while the first still was|at once"):
            tap.until(twin.have_consumers)


@pytest.mark.skipif(sys.platform == "win32", reason="it stops a process with a signal")
def test_a_frozen_sender_is_not_replaced_and_may_thaw(monkeypatch):
    monkeypatch.setattr(lsl, "SILENCE", 0.5)
    with started("stream", "simulated", "--name", name := unique()) as first:
        first.stderr.readline()
        with closing(LslSource(name)) as source:
            tap = Tap(source)
            tap.take(5)
            other = Outlet(name, source.header, source.layout)
            first.send_signal(signal.SIGSTOP)
            tap.until_told("Another sender has its name")
            first.send_signal(signal.SIGCONT)
            tap.take(250)
            assert not other.wait_for_consumer(0.01)


def test_two_beds_of_one_name_share_no_id():
    name, source = unique(), simulated.connect(None, rtscreen.Overrides())
    info = SimpleNamespace(name="model", targets=["target"])
    scores = name, info.name, info.targets
    _open = [(Outlet(name, source.header, source.layout), ScoreOutlet(*scores)) for _ in "ab"]
    ours = wait_until(
        lambda: len(found := [s for s in look() if s.name().startswith(name)]) == 6 and found
    )
    assert len({stream.source_id() for stream in ours}) == 6


def test_replay_sends_no_word_of_its_files_name(tmp_path):
    file, name = write_edf(tmp_path / "Jane Roe.edf", eeg(2), FRONTAL), unique()
    stop = threading.Event()
    player = threading.Thread(target=rtscreen.replay, args=(file, name), kwargs={"stop": stop})
    player.start()
    try:
        sent = [describe(find(n))[0].info().as_xml() for n in (name, f"{name}-markers")]
    finally:
        stop.set()
        player.join()
    assert "Fp1" in sent[0]
    assert "Jane" not in "".join(sent)


def cues(name, source_id):
    return pylsl.StreamOutlet(pylsl.StreamInfo(name, "Markers", 1, 0, "string", source_id))


def heard(inlet, words):
    notes = []
    wait_until(lambda: notes.extend(inlet.pull()) or words in str(notes))
    return notes


@pytest.mark.parametrize(
    "ids", [("cues", "cues"), ("", ""), ("-4021985512386017731", "918273645546372819")]
)
def test_markers_go_on_after_their_sender_restarts(ids):
    sender = cues(name := unique(), ids[0])
    with closing(MarkerInlet(find(name), local_clock=True)) as inlet:
        del sender
        heard(inlet, "has stopped")
        sender = cues(name, ids[1])
        assert sender.wait_for_consumers(30)
        sender.push_sample(["beep"], stamp := pylsl.local_clock())
        notice, marker = heard(inlet, "beep")
    assert "is back" in notice
    assert marker == Marker(pytest.approx(stamp, abs=0.05), "beep")


@pytest.mark.parametrize("other_id", ["cues", "other"])
def test_another_beds_markers_are_left_out(other_id):
    sender = cues(name := unique(), "cues")
    with closing(MarkerInlet(find(name), local_clock=True)) as inlet:
        other = cues(name, other_id)
        look()  # the two run side by side for a moment
        del sender
        notes = heard(inlet, "it is left out")
        other.push_sample(["beep"])
        look()
        assert all(isinstance(note, str) for note in notes + inlet.pull())


def test_a_session_records_the_markers_of_a_restarted_sender(tmp_path):
    sender, name = outlet(stream := unique()), unique()
    first = cues(name, "cues")
    with rtscreen.run(stream=stream, markers=name, model="none", out=tmp_path) as session:
        chunk = stamped(eeg(4), start=pylsl.local_clock())
        send(sender, chunk.part(0, 256))
        del first
        until(session, lambda e: isinstance(e, Notice) and "has stopped" in e.message)
        second = cues(name, "cues")
        until(session, lambda e: isinstance(e, Notice) and f"{name} is back" in e.message)
        second.push_sample(["beep"])
        send(sender, chunk.part(256, None))
        wait_until(lambda: b"beep" in (tmp_path / "raw.xdf").read_bytes())
    assert [mark.text for mark in of(Mark, rtscreen.screen(tmp_path, "none"))] == ["beep"]


def test_our_own_markers_come_back_with_their_headset():
    name, source = unique(), simulated.connect(None, rtscreen.Overrides())
    header = replace(source.header, serial=unique("SN1"))
    sender = Outlet(name, header, source.layout, lasting=True)
    with closing(LslSource(name)) as ours:
        tap = Tap(ours)
        tap.until(lambda: sender.wait_for_consumer(0.01))
        sender.close(ended=False)
        sender = Outlet(name, header, source.layout, lasting=True)
        tap.until(lambda: sender.wait_for_consumer(0.01))
        sender.mark(Marker(0.0, "beep"))
        tap.until(lambda: any(isinstance(note, Marker) for note in tap.notes))
    assert tap.notes[-1].text == "beep"
