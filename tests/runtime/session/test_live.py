"""Sessions over real LSL."""

import signal
import stat
import time

import mne
import numpy as np
import pylsl
import pytest
import pyxdf

import rtscreen
from rtscreen.events import Gap, Mark, Notice, Snapshot, Started, Summary, Trend, Window, decode
from rtscreen.files import open_recording
from rtscreen.layout.chunk import join
from tests.support.processes import (
    assert_refused,
    cli,
    events_of,
    outlet,
    send,
    started,
    unique,
    until,
    wait_until,
)
from tests.support.signals import (
    FRONTAL,
    assert_same_results,
    eeg,
    of,
    stamped,
    write_edf,
    write_xdf,
)


def recorded(folder):
    return join(list(open_recording(folder).chunks()))


def test_one_real_recording_gives_the_same_scores_live_screened_and_from_its_session(
    data, model, tmp_path
):
    file, name = data / "mumtaz2016" / "MDD S1 EC.edf", unique()
    expected = list(rtscreen.screen(file, model))
    with started("replay", file, "--name", name, "--speed", 100) as replay:
        replay.stderr.readline()
        live = events_of(
            cli("run", "--stream", name, "--setup", "mumtaz2016", "--out", tmp_path, "--json")
        )
        assert replay.wait(30) == 0
    assert_same_results(live, expected)
    assert_same_results(again := list(rtscreen.screen(tmp_path, model)), expected)
    *_, elsewhere = rtscreen.screen(tmp_path, model, setup="another")
    verdicts = [end.targets["depression"].verdict for end in (live[-1], again[-1], elsewhere)]
    assert verdicts == ["positive", "positive", "unvalidated"]
    assert [decode(line) for line in (tmp_path / "events.jsonl").read_text().splitlines()] == [
        e for e in live if not isinstance(e, Trend)
    ]


def test_gaps_and_nans_are_handled_live_as_in_a_file(model, tmp_path):
    whole, name = stamped(eeg(41)), unique()
    whole.samples[7000, 2] = np.nan
    chunk = join([whole.part(0, 3000), whole.part(3256, None)])
    sender = outlet(name)
    with rtscreen.run(stream=name, model=model, out=tmp_path / "s", duration=40) as session:
        send(sender, chunk)
        live = list(session)
    assert [gap.cause for gap in of(Gap, live)] == ["lost", "invalid"]
    assert of(Window, live)[-1].usable
    assert_same_results(live, list(rtscreen.screen(write_xdf(tmp_path / "a.xdf", chunk), model)))
    (signal_stream, _), _ = pyxdf.load_xdf(session.folder / "raw.xdf", dejitter_timestamps=False)
    np.testing.assert_array_equal(signal_stream["time_series"], chunk.samples)
    np.testing.assert_array_equal(signal_stream["time_stamps"], chunk.stamps)


@pytest.mark.filterwarnings("ignore")
def test_mne_lsls_player_gives_the_files_scores(model, tmp_path):
    from tests.support.mne_lsl import PlayerLSL

    # The player waits for nobody, so compare with the file from the first sample that arrived.
    raw = mne.io.read_raw(write_edf(tmp_path / "a.edf", eeg(60)), preload=True, verbose="error")
    samples, name = raw.get_data().T * 1e6, unique()
    with (
        PlayerLSL(raw, chunk_size=16, name=name),
        rtscreen.run(stream=name, model=model, out=tmp_path / "s", duration=8) as session,
    ):
        live = list(session)
    first = np.abs(samples - recorded(session.folder).samples[0] * 1e6).sum(axis=1).argmin()
    file = write_xdf(tmp_path / "b.xdf", stamped(samples[first : first + 8 * 256]))
    assert_same_results(live, list(rtscreen.screen(file, model)))


@pytest.mark.filterwarnings("ignore")
def test_mne_lsls_stream_reads_our_replay(edf):
    from tests.support.mne_lsl import StreamLSL

    name = unique()
    with started("replay", edf, "--name", name) as replay:
        replay.stderr.readline()
        stream = StreamLSL(30, name=name).connect(timeout=10)
        wait_until(lambda: stream.n_new_samples > 100)
        values, stamps = stream.get_data()
        assert (stream.ch_names, stream.info["sfreq"]) == (list(FRONTAL), 256)
        assert stream.get_channel_types() == ["eeg"] * 3
        assert {power for _, power in stream.get_channel_units()} == {-6}
        stream.disconnect()
    expected = mne.io.read_raw(edf, verbose="error").get_data(stop=100) * 1e6
    np.testing.assert_allclose(values[:, stamps > 0][:, :100], expected, atol=1e-6)


def test_kill_9_loses_at_most_half_a_second(tmp_path):
    chunk, name = stamped(eeg(4)), unique()
    sender = outlet(name)
    with started("run", "--stream", name, "--out", tmp_path) as run:
        for first in range(0, 896, 8):
            send(sender, chunk.part(first, first + 8))
            time.sleep(8 / 256)
        run.kill()
    kept = recorded(tmp_path).samples
    assert len(kept) >= 896 - 128
    np.testing.assert_array_equal(kept, chunk.samples[: len(kept)])


def test_a_sender_that_dies_is_missed_and_may_come_back(model, tmp_path):
    chunk, name = stamped(eeg(20)), unique()
    sender = outlet(name, source_id=f"{name} SN4711")
    with rtscreen.run(stream=name, model=model, out=tmp_path, duration=16) as session:
        events = iter(session)
        send(sender, chunk.part(0, 2048))
        seen = until(events, lambda e: isinstance(e, Window) and e.index == 3)
        del sender
        seen += until(events, lambda e: isinstance(e, Notice) and e.code == "no signal")
        sender = outlet(name, source_id=f"{name} SN4711")
        send(sender, chunk.part(3072, None))
        seen += events
    assert [(gap.start, gap.seconds) for gap in of(Gap, seen)] == [(8.0, 4.0)]
    assert of(Window, seen)[-1].usable


def test_a_sender_that_comes_back_at_another_rate_is_noticed(model, tmp_path):
    name = unique()
    sender = outlet(name)
    with rtscreen.run(stream=name, model=model, out=tmp_path) as session:
        send(sender, stamped(eeg(4)))
        until(session, lambda e: isinstance(e, Window) and e.index == 1)
        del sender
        _other = outlet(name, sfreq=512.0)
        with pytest.raises(rtscreen.UserError, match=r"512 Hz.*256 Hz"):
            list(session)
    assert len(recorded(tmp_path).stamps) == 1024


def test_a_wrong_name_lists_what_is_there(tmp_path):
    _there = outlet(name := unique())
    assert_refused(cli("run", "--stream", unique(), cwd=tmp_path), "no LSL stream", name)
    assert not list(tmp_path.iterdir())


def test_two_of_one_name_are_never_chosen_between(model):
    name = unique()
    _both = outlet(name), outlet(name, source_id="other")
    with pytest.raises(rtscreen.UserError, match="2 streams"):
        rtscreen.run(stream=name, model=model)


@pytest.mark.parametrize("labels", [(), ("Fp1", "Fz")])
def test_a_stream_without_all_its_labels_asks_for_them(model, labels):
    _sender = outlet(name := unique(), labels, count=3)
    with pytest.raises(rtscreen.UserError, match="--channels"):
        rtscreen.run(stream=name, model=model)


def test_a_wrong_unit_ends_the_session_and_the_signal_is_kept(model, tmp_path):
    sender = outlet(name := unique())
    with rtscreen.run(stream=name, model=model, out=tmp_path) as session:
        send(sender, stamped(eeg(4) * 1e-6))
        with pytest.raises(rtscreen.UserError, match="--unit"):
            list(session)
    assert len(recorded(tmp_path).stamps) == 1024


def test_markers_of_another_stream_are_recorded_at_their_sample(tmp_path):
    name = unique()
    sender = outlet(name)
    cues = pylsl.StreamOutlet(pylsl.StreamInfo(f"{name}-cues", "Markers", 1, 0, "string", name))
    options = {"model": "none", "out": tmp_path, "markers": f"{name}-cues"}
    with rtscreen.run(stream=name, **options) as session:
        assert sender.wait_for_consumers(30)
        chunk = stamped(eeg(3), start=pylsl.local_clock() - 3)
        cues.push_sample(["beep"], chunk.stamps[384])
        send(sender, chunk)
        live = until(session, lambda event: isinstance(event, Mark))[-1]
    (again,) = of(Mark, rtscreen.screen(tmp_path, "none"))
    assert (live.text, again.text) == ("beep", "beep")
    assert live.start == again.start == pytest.approx(1.5, abs=0.01)


@pytest.mark.posix
def test_ctrl_c_ends_with_a_summary_and_a_monitor_can_join_late(edf, tmp_path, monkeypatch):
    monkeypatch.setenv("RTSCREEN_STATE", str(tmp_path / "state"))
    with started("run", "--file", edf, "--speed", 4, "--out", tmp_path / "s", "--json") as run:
        events = map(decode, run.stdout)
        until(events, lambda event: isinstance(event, Window) and event.usable)
        snapshot = until(rtscreen.monitor(), lambda event: isinstance(event, Snapshot))[-1]
        run.send_signal(signal.SIGINT)
        assert isinstance(list(events)[-1], Summary)
        assert run.wait() == 0
    assert (snapshot.state, snapshot.started.channels) == ("live", FRONTAL)
    assert snapshot.models["depression"].clean_seconds >= 2


@pytest.mark.posix
def test_a_session_is_private_and_never_overwritten(edf, tmp_path):
    options = {"file": edf, "model": "none", "speed": 100, "duration": 2, "out": tmp_path / "s"}
    with rtscreen.run(**options) as session:
        assert isinstance(next(iter(session)), Started)
        list(session)
    for path in (session.folder, *session.folder.iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0
    with pytest.raises(rtscreen.UserError, match="holds a session"):
        rtscreen.run(**options)
    assert len(recorded(session.folder).stamps) == 512


class InMemoryRecording:
    """An engine that stalls until it is let go."""

    def __init__(self, engine, until):
        self.name, self.shapes, self._engine, self._until = (
            engine.name,
            engine.shapes,
            engine,
            until,
        )

    def run(self, inputs):
        wait_until(self._until)
        return self._engine.run(inputs)


def test_analysis_that_stalls_catches_up_and_the_lag_shows(edf, model, tmp_path):
    let_go = time.monotonic() + 2
    held = model._replace(engine=InMemoryRecording(model.engine, lambda: time.monotonic() > let_go))
    with rtscreen.run(file=edf, model=held, speed=100, out=tmp_path) as session:
        live = list(session)
    assert_same_results(live, list(rtscreen.screen(edf, model)))
    assert max(window.latency_ms for window in of(Window, live)) > 500


def test_analysis_that_the_ring_overtakes_says_so_and_spans_nothing(model, tmp_path):
    file = write_xdf(tmp_path / "a.xdf", stamped(eeg(400)))
    raw = tmp_path / "s" / "raw.xdf"
    held = InMemoryRecording(model.engine, lambda: raw.stat().st_size >= file.stat().st_size - 500)
    options = {"model": model._replace(engine=held), "speed": 200, "out": raw.parent}
    with rtscreen.run(file=file, **options) as session:
        live = list(session)
    assert "overrun" in [notice.code for notice in of(Notice, live)]
    reasons = [w.reason for w in of(Window, live) if w.reason in ("settling", "gap")]
    assert reasons == ["settling", "gap"]
    assert 396 <= of(Window, live)[-1].start <= 398
    assert len(recorded(raw.parent).stamps) == 400 * 256
