"""The Cortex driver, over TLS, against a local service."""

import logging
import traceback
from contextlib import closing, suppress

import pytest

import rtscreen
from rtscreen import Overrides, UserError
from rtscreen.events import Mark, Notice, Started
from rtscreen.layout.chunk import Marker, join
from rtscreen.sources.devices import Connection, open_device
from rtscreen_drivers.emotiv import handshake, quota
from tests.support.cortex import CLIENT, INSIGHT, SECRET, TOKEN
from tests.support.emulation import numbers_of
from tests.support.rigs import cortex
from tests.support.signals import of
from tests.support.sources import Tap, microvolts


@pytest.fixture
def service(tmp_path, monkeypatch):
    with cortex(tmp_path, monkeypatch) as service:
        yield service


def headset(service, serial=None, channels=None):
    return closing(open_device(Connection("emotiv", service.port, serial), Overrides(channels)))


def test_the_whole_handshake_waits_for_approval_and_draws_on_the_licence(service):
    service.approvals_to_wait, service.quota = 2, 0
    with headset(service) as source:
        Tap(source).take(1)
    assert " ".join(service.calls) == (
        "requestAccess hasAccessRight hasAccessRight authorize queryHeadsets controlDevice "
        "queryHeadsets queryHeadsets controlDevice queryHeadsets createSession updateSession "
        "requestAccess authorize updateSession subscribe updateSession"
    )


def test_contact_battery_markers_and_interpolation_reach_the_session(tmp_path, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    with cortex(tmp_path, monkeypatch, headset="INSIGHT2-77", sensors=INSIGHT) as service:
        service.no_contact, service.interpolated, service.marker_at = ["T7"], range(64, 72), 32
        device, out = Connection("emotiv", service.port), tmp_path / "s"
        with rtscreen.run(device=device, model="none", out=out, duration=1.2) as session:
            (mark,) = of(Mark, list(session))
    facts, recording = rtscreen.inspect(out), rtscreen.files.open_recording(out)
    assert (facts.device, facts.eeg_channels) == ("Emotiv INSIGHT2", INSIGHT)
    assert [(gap.start, gap.seconds, gap.cause) for gap in facts.gaps] == [
        (0.5, 8 / 128, "invalid")
    ]
    assert (mark.start, mark.text) == (0.25, "eyes closed")
    numbers_of(microvolts(out))
    last = join(list(recording.chunks())).samples[-1]
    assert [last[electrode.contact] for electrode in recording.layout.eeg] == [4, 0, 4, 4, 4]
    assert last[recording.layout.battery] == 71
    written = caplog.text.encode() + b"".join(file.read_bytes() for file in out.glob("*.*"))
    assert not any(word.encode() in written for word in (CLIENT, SECRET, TOKEN))


def test_a_flex_is_wired_by_channels(tmp_path, monkeypatch):
    with cortex(tmp_path, monkeypatch, headset="EPOCFLEX-9") as service:
        with pytest.raises(UserError, match="CMS="):
            headset(service)
        wiring = ("CMS=TP9", "DRL=TP10", "LA=Fp1", "LB=Fpz", "RA=Fp2")
        with headset(service, channels=wiring) as source:
            assert source.layout.names == ("Fp1", "Fpz", "Fp2")
        with pytest.raises(UserError, match="other wiring"):
            headset(service, channels=wiring[:-1])


def test_a_model_that_does_not_fit_names_the_way_out(service, model):
    with pytest.raises(UserError, match=r"(?s)Fp1.*--model none.*train"):
        rtscreen.run(device=Connection("emotiv", service.port), model=model)
    assert (service.calls[-1], service.activations) == ("updateSession", 0)


def test_a_session_is_activated_only_once_nothing_can_refuse_it(service, tmp_path):
    device = Connection("emotiv", service.port)
    with pytest.raises(UserError):
        rtscreen.run(device=device, phases=tmp_path / "missing.toml", out=tmp_path / "a")
    assert service.activations == 0
    with rtscreen.run(device=device, out=tmp_path / "b", duration=0.2) as session:
        assert any(notice.code == "measures only" for notice in of(Notice, list(session)))
    assert service.activations == 1


@pytest.mark.parametrize(
    ("errors", "limit", "spent", "words"),
    [({"eeg": -32232}, "", 3, "gave no EEG"), ({}, "4", 4, "raise EMOTIV_SESSIONS_A_DAY")],
)
def test_restarts_do_not_use_up_the_licence(service, monkeypatch, errors, limit, spent, words):
    def start():
        with headset(service) as source:
            Tap(source).take(1)

    monkeypatch.setenv("EMOTIV_SESSIONS_A_DAY", limit)
    service.errors, service.visible, service.status = errors, True, "connected"
    for _ in range(spent):
        with suppress(UserError):
            start()
    with pytest.raises(UserError, match=words):
        start()
    assert service.activations == spent
    service.errors = {}
    monkeypatch.setattr(quota, "DAY", 0)
    start()


def test_a_virtual_headset_is_used_only_by_name(service, monkeypatch):
    service.virtual = ["EPOCX-F0F0"]
    with headset(service) as source:
        assert (source.header.serial, source.layout.simulated) == ("EPOCX-1A2B", False)
    service.headsets = []
    monkeypatch.setattr(handshake, "SCAN", 0)
    with pytest.raises(UserError, match="--serial EPOCX-F0F0"):
        headset(service)


def test_a_virtual_headset_is_marked_as_simulated(service, tmp_path):
    service.virtual, name = ["EPOCX-F0F0"], "Emotiv EPOCX (simulated)"
    device, out = Connection("emotiv", service.port, "EPOCX-F0F0"), tmp_path / "s"
    with rtscreen.run(device=device, model="none", out=out, duration=0.3) as session:
        (started,) = of(Started, list(session))
    assert started.source == rtscreen.inspect(out).device == name
    assert name in (out / "report.html").read_text("utf-8")
    assert rtscreen.files.open_recording(out).layout.marked("bed1") == "bed1 (simulated)"


def test_triggers_are_markers_and_other_sessions_do_not_end_ours(service):
    service.triggers = {10: 1, 11: 1, 20: 1, 21: 5}
    with headset(service) as source:
        tap = Tap(source)
        tap.take(1)
        service.outbox.append({"warning": {"code": 0, "message": {"sessionId": "session-2"}}})
        tap.take(40)
    stamps = join(tap.chunks).stamps
    assert tap.notes == [Marker(stamps[10], "1"), Marker(stamps[20], "1"), Marker(stamps[21], "5")]


def test_a_flex_that_launcher_connected_comes_back_with_its_wiring(tmp_path, monkeypatch):
    wiring = {"CMS": "TP9", "DRL": "TP10", "LA": "Fp1", "RA": "Fp2"}
    with cortex(tmp_path, monkeypatch, headset="EPOCFLEX-9", sensors=("Fp1", "Fp2")) as service:
        service.visible, service.status, service.wiring = True, "connected", wiring
        with headset(service) as source:
            tap = Tap(source)
            tap.take(5)
            service.status, service.wiring = "discovered", None
            service.outbox.append({"warning": {"code": 103, "message": {}}})
            tap.until_told("is back")
    assert service.wiring == wiring


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"errors": {"requestAccess": -32021}}, "credentials are wrong"),
        ({"errors": {"authorize": -32003}}, "internet"),
        ({"errors": {"authorize": -1}}, r"authorize \(-1\)"),
        ({"errors": {"createSession": -32005}}, "other program"),
        ({"errors": {"eeg": -32232}}, "EEG stream.*licence"),
        ({"terms_accepted": False}, "terms"),
        ({"connect_warning": 112, "visible": True}, "Bluetooth"),
        ({"headsets": ["EPOCX-1", "EPOCX-2"]}, "EPOCX-1, EPOCX-2.*--serial"),
        ({"headsets": [None]}, "unknown form"),
    ],
)
def test_each_refusal_is_explained_without_a_secret(service, fields, words):
    vars(service).update(
        {"visible": True, "status": "discovered" if "connect_warning" in fields else "connected"}
        | fields
    )
    with pytest.raises(UserError, match=words) as refusal, headset(service) as source:
        Tap(source).take(1)
    told = "".join(traceback.format_exception(refusal.value))
    assert not any(word in told for word in (CLIENT, SECRET, TOKEN))


def test_a_certificate_is_verified_before_anything_is_sent(tmp_path, monkeypatch):
    with cortex(tmp_path, monkeypatch, host="elsewhere.invalid") as service:
        with pytest.raises(UserError, match=r"(?i)hostname mismatch"):
            headset(service)
        monkeypatch.delenv("EMOTIV_CA_FILE")
        with pytest.raises(UserError, match="EMOTIV_CA_FILE"):
            headset(service)
        monkeypatch.delenv("EMOTIV_CLIENT_SECRET")
        with pytest.raises(UserError, match="EMOTIV_CLIENT_SECRET"):
            headset(service)
    assert not service.calls


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ({"warning": {"code": 103, "message": {"headsetId": "EPOCX-1A2B"}}}, "lost the headset"),
        ({"warning": {"code": 0, "message": {"sessionId": "session-1"}}}, "stopped the streams"),
        ({"eeg": [1, 2]}, "unknown form"),
        ("nonsense", "JSON-RPC"),
    ],
)
def test_a_broken_stream_is_explained_and_a_change_of_rate_is_noticed(service, message, words):
    with headset(service) as source:
        tap = Tap(source)
        tap.take(5)
        service.sfreq = 256
        service.outbox.append(message)
        tap.until_told(words)
        with pytest.raises(UserError, match=r"256 Hz.*128 Hz"):
            tap.until(lambda: False)


def test_a_broken_handshake_is_tried_again(service):
    service.handshakes_to_break = 1
    with headset(service):
        assert "createSession" in service.calls


def test_electrodes_other_than_those_listed_are_refused(service):
    with headset(service) as source:
        service.sensors = INSIGHT
        with pytest.raises(UserError, match="lists the electrodes"):
            Tap(source).take(1)
