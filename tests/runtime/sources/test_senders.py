"""Makers' own LSL senders, our replay, and what `streams` and `doctor` say."""

import json
import signal
import subprocess
import sys
import threading

import numpy as np
import pylsl
import pytest

import rtscreen
from rtscreen import Overrides
from rtscreen.api.streams import streams
from rtscreen.events import Gap, Mark, Notice, Snapshot, Window, decode
from rtscreen.layout.chunk import Chunk
from rtscreen.stages.timeline import Timeline
from tests.support.cortex import EPOC
from tests.support.formats import xdf_stream
from tests.support.processes import assert_refused, cli, outlet, send, started, unique
from tests.support.rigs import UNICORN_CAP
from tests.support.signals import CAP, FRONTAL, eeg, of, plain_layout, stamped, write_xdf
from tests.support.sources import microvolts


def sender(name, kind, width, sfreq, columns=(), source_id=None):
    info = pylsl.StreamInfo(name, kind, width, sfreq, "float32", source_id or name)
    channels = info.desc().append_child("channels")
    for column in columns:
        channel = channels.append_child("channel")
        for field, text in zip(("label", "type", "unit"), column, strict=False):
            channel.append_child_value(field, text)
    return pylsl.StreamOutlet(info)


N = np.r_[:300, 305:600]  # five samples are lost; the stamps do not show it
ONE, ZERO = np.ones(len(N)), np.zeros(len(N))
NUMBERED = [(str(number), "EEG", "uV") for number in range(1, 17)]
APPS = {  # the name, type, rate and metadata; the columns around the EEG; its names; --channels
    "EmotivPRO": (
        ("EmotivDataStream-EEG", "EEG", 128),
        [
            (label,)
            for label in ("Timestamp", "Counter", "Interpolate", *EPOC, "HardwareMarker", "Markers")
        ],
        ([1.7e9 * ONE, N % 128, ZERO], [ZERO, ZERO]),
        EPOC,
        None,
    ),
    "g.NEEDaccess, g.USBamp": (
        ("UB-2016.05.06", "EEG", 1200),
        [*NUMBERED[:15], ("16", "Counter", "uV"), ("17", "DigitalIOs", "uV")],
        ([], [(N + 999_800) % 1_000_000, ZERO]),
        CAP[:15],
        CAP[:15],
    ),
    "g.NEEDaccess, g.Nautilus": (
        ("NP-2019.01.02", "EEG", 250),
        [
            *NUMBERED[:3],
            *(
                (f"{n}", kind, "uV")
                for n, kind in enumerate(
                    ("Counter", "LinkQuality", "BatteryLevel", "ValidationIndicator"), 4
                )
            ),
        ],
        ([], [N, 99 * ONE, 80 * ONE, ONE]),
        FRONTAL,
        ("1=Fp1", "2=Fz", "3=Fp2"),
    ),
    "UnicornLSL": (("my study", "Data", 250), [], ([], [*[ONE] * 7, N, ONE]), UNICORN_CAP, None),
    "UnicornLSL, 18 columns": (
        ("x", "Data", 250),
        [],
        ([], [*[ONE] * 7, N, ONE, ZERO]),
        UNICORN_CAP,
        None,
    ),
    "UnicornLSL, split": (("UN-2019.05.51_EEG", "EEG", 250), [], ([], []), UNICORN_CAP, None),
    "g.USBamp's app": (
        ("g.USBamp", "EEG", 1200),
        [(n, "EEG", "microvolts") for n in CAP[:16]],
        ([], []),
        CAP[:16],
        None,
    ),
    "g.Pype": (("gpype_lsl", "EEG", 250), [], ([], []), FRONTAL, FRONTAL),
}


@pytest.mark.parametrize("app", APPS)
def test_a_makers_stream_reaches_a_session_with_its_eeg_and_its_loss(app, tmp_path):
    (prefix, kind, sfreq), columns, (before, after), names, channels = APPS[app]
    signal, name = eeg(3, names)[: len(N)].astype("f4"), unique(prefix)
    rows = np.column_stack([*before, signal, *after]).astype("f4")
    app = sender(name, kind, rows.shape[1], sfreq, columns)
    options = {"overrides": Overrides(channels), "duration": len(N) / sfreq, "out": tmp_path}
    with rtscreen.run(stream=name, model="none", **options) as session:
        send(app, stamped(rows, sfreq))
        gaps = [(gap.start, gap.seconds) for gap in of(Gap, list(session))]
    assert rtscreen.inspect(tmp_path).eeg_channels == names
    np.testing.assert_array_equal(microvolts(tmp_path), signal)
    assert gaps == ([pytest.approx((300 / sfreq, 5 / sfreq))] if after else [])


def test_a_replay_from_mid_file_keeps_every_sample_its_gap_and_its_marker(tmp_path):
    whole, kept = (
        stamped(np.asfortranarray(eeg(301, CAP)), start=0.0),
        np.r_[:25_600, 25_856:77_056],
    )
    file, name = tmp_path / "a.xdf", unique()
    cues = xdf_stream(2, ["skipped", "kept"], [5.0, 200.0], ())
    file.write_bytes(b"XDF:" + xdf_stream(1, whole.samples[kept], whole.stamps[kept], CAP) + cues)
    player = threading.Thread(
        target=rtscreen.replay, args=(file, name), kwargs={"speed": 300, "start": 10}
    )
    player.start()
    with rtscreen.run(stream=name, model="none", out=tmp_path / "s") as session:
        events = list(session)
    player.join()
    np.testing.assert_array_equal(
        microvolts(tmp_path / "s"), whole.samples[kept][2560:].astype("f4")
    )
    assert [(gap.start, gap.seconds) for gap in of(Gap, events)] == [pytest.approx((90, 1))]
    assert [(mark.start, mark.text) for mark in of(Mark, events)] == [(pytest.approx(190), "kept")]


def test_a_slightly_fast_device_makes_no_gap_and_no_lag_in_ten_minutes():
    stamps = np.arange(150_300) / 250.5
    timeline = Timeline(plain_layout(["Cz"], 250.0))
    for first in range(0, len(stamps), 1503):
        (run,) = timeline.push(Chunk(np.ones((1503, 1)), stamps[first : first + 1503]))
        assert (len(run.stamps), run.breaks, run.wrong_sfreq) == (1503, (), None)


@pytest.mark.parametrize(("origin", "scale"), [(1.7e9, 1), (1.7e12, 1e3)])
def test_stamps_on_any_clock_give_the_same_scores_and_a_sane_latency(
    model, tmp_path, origin, scale
):
    chunk, name = stamped(eeg(8), start=0.0), unique()
    app = outlet(name)
    with rtscreen.run(stream=name, model=model, out=tmp_path / "s", duration=8) as session:
        send(app, Chunk(chunk.samples, origin + chunk.stamps * scale))
        live = of(Window, list(session))
    expected = of(Window, rtscreen.screen(write_xdf(tmp_path / "a.xdf", chunk), model))
    assert [w.scores for w in live] == [pytest.approx(w.scores, abs=1e-4) for w in expected]
    assert all(0 <= window.latency_ms < 60_000 for window in live if window.usable)


@pytest.mark.skipif(sys.platform == "win32", reason="it stops a process with a signal")
def test_a_frozen_sender_is_no_signal_and_ctrl_c_still_works(tmp_path, monkeypatch):
    monkeypatch.setenv("RTSCREEN_STATE", str(tmp_path / "state"))
    with started("stream", "simulated", "--name", name := unique()) as headset:
        headset.stderr.readline()
        with started("run", "--stream", name, "--out", tmp_path / "s", "--json") as run:
            events = map(decode, run.stdout)
            next(event for event in events if isinstance(event, Window))
            headset.send_signal(signal.SIGSTOP)
            next(e for e in events if isinstance(e, Notice) and e.code == "no signal")
            states = (e.state for e in rtscreen.monitor() if isinstance(e, Snapshot))
            assert "no signal" in (next(states), next(states))
            run.send_signal(signal.SIGINT)
            assert run.wait(60) == 0


def test_streams_says_which_models_fit():
    good, epoc, bare, cues = (unique() for _ in range(4))
    _open = outlet(good), outlet(epoc, EPOC), outlet(bare, (), count=3)
    _cues = pylsl.StreamOutlet(pylsl.StreamInfo(cues, "Markers", 1, 0, "string", cues))
    found = {facts.name: facts for facts in streams(["depression"])}
    assert (found[good].models, found[good].eeg_channels) == (["depression"], FRONTAL)
    assert found[epoc].models == []
    assert "Fp1" in found[epoc].misfits["depression"]
    assert "--channels" in found[bare].problem
    assert "--markers" in found[cues].problem
    assert f"{good}: EEG, 3 channels, 256 Hz" in cli("streams").stdout


def test_doctor_says_what_works_and_how_to_mend_the_rest(monkeypatch):
    monkeypatch.delenv("EMOTIV_CLIENT_ID", raising=False)
    result = cli("doctor", "--json")
    checks = {check["name"]: check for check in map(json.loads, result.stdout.splitlines())}
    assert all(checks[name]["ok"] for name in ("LSL", "Models", "BrainFlow", "Training"))
    assert "EMOTIV_CLIENT_ID" in checks["Emotiv"]["remedy"]
    assert result.returncode == (not checks["Recording"]["ok"])


def test_a_sender_without_a_port_says_so():
    script = "import rtscreen.sources.network as n, rtscreen.cli as c; n.PORTS = 1; c.main()"
    command = [sys.executable, "-c", script, "stream", "simulated", "--name", unique()]
    assert_refused(subprocess.run(command, capture_output=True, text=True, timeout=60), "ports")
