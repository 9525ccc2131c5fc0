import os
import re
import signal
import stat
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import get_args

import pytest
import zmq
from rich.console import Console

import rtscreen
from rtscreen.dashboard import ward as ward_module
from rtscreen.dashboard.feed import Feed
from rtscreen.dashboard.terminal import WardView
from rtscreen.dashboard.ward import Ward, plain_lines
from rtscreen.events import (
    AnyEvent,
    ModelInfo,
    ModelStatus,
    Notice,
    Signal,
    Snapshot,
    Started,
    Window,
    decode,
    encode,
)
from rtscreen.messaging.curve import keys
from rtscreen.messaging.publisher import Publisher, PublisherSettings
from rtscreen.messaging.running_sessions import running_sessions
from tests.support.namespaces import two_computers
from tests.support.processes import RTSCREEN, assert_refused, cli, started, wait_until
from tests.support.signals import FRONTAL, assert_same_results, of

EVENTS_PAGE = (Path(__file__).parents[3] / "docs/events.md").read_text("utf-8")


@pytest.fixture(autouse=True)
def own_ward(tmp_path, monkeypatch):
    monkeypatch.setenv("RTSCREEN_STATE", str(tmp_path / "state"))


def snapshot(name, state="live"):
    info = ModelInfo("depression", "onnxruntime", FRONTAL, {"depression": "trait"}, 8, 60, False)
    latest = Window("depression", 3, 6.0, 2.0, True, None, {"depression": 0.81}, 1.0, {})
    latest.grounded = {"depression": True}
    status = ModelStatus(4, 6.0, 3, latest, {"depression": [None, 0.2, 0.5, 0.81]})
    status.grounded = {"depression": [False, True, True, True]}
    begun = Started(name, 256.0, FRONTAL, (info,), "/sessions/1")
    return Snapshot(begun, state, 8.0, 0, 0.0, {"depression": status}, None, session=name)


def drawn(view):
    console = Console(width=80, height=24)
    rows = console.render_lines(view.draw(80, 24), pad=False)
    return ["".join(segment.text for segment in row) for row in rows]


def first(events, condition):
    return next(event for event in events if condition(event))


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        now = 0.0

        def monotonic(self):
            return self.now

    monkeypatch.setattr(ward_module, "time", clock := Clock())
    return clock


def test_a_bed_is_silent_within_two_seconds_and_shows_no_stale_score(clock):
    ward = Ward()
    view = WardView(ward)
    list(ward.update([snapshot("a"), snapshot("b"), snapshot("c", "ended")]))
    assert "0.81" in drawn(view)[2]
    clock.now = 1.5
    assert not of(Notice, ward.update([snapshot("b")]))
    clock.now = 2 - ward_module.TICK
    assert [(n.code, n.session) for n in ward.update([])] == [("silent", "a")]
    assert "SILENT" in drawn(view)[2]
    assert "0.81" not in drawn(view)[2]
    view.press("enter")
    assert not any("0.81" in row for row in drawn(view))
    clock.now = 60  # the monitor itself was stalled: what has queued up counts first
    assert [n.code for n in of(Notice, ward.update([snapshot("a"), snapshot("b")]))] == ["heard"]
    view.press("c")
    assert list(ward.beds) == ["a", "b"]


def test_forty_beds_fit_a_small_terminal_and_no_alarm_is_out_of_view():
    ward = Ward()
    view = WardView(ward)
    beds = [snapshot(f"bed {n}", "no signal" if n == 37 else "live") for n in range(40, 0, -1)]
    list(ward.update(beds))
    rows = drawn(view)
    assert len(rows) == 24
    assert [row.split("bed ")[1].split()[0] for row in rows[2:22]] == list(map(str, range(1, 21)))
    assert "bed 37 no signal" in rows[22]
    view.press("up")
    assert drawn(view)[21].startswith("> bed 40")
    view.press("enter")
    rows = drawn(view)
    assert (view.opened, len(rows)) == ("bed 40", 24)
    assert "bed 37 no signal" in rows[23]
    view.press("escape")
    assert view.opened is None


def test_a_beds_name_stays_text():
    ward, beds = Ward(), [snapshot("\x1b[2J[red]床\n"), snapshot("x" * 500, "no signal")]
    list(ward.update(beds))
    rows = drawn(WardView(ward))
    assert len(rows) == 24
    for text in ("".join(rows), "".join(plain_lines(beds))):
        assert "[red]床" in text
        assert text.isprintable()


def test_a_model_that_has_stopped_shows_no_score():
    ward, stalled = Ward(), snapshot("a")
    stalled.seconds = 20
    list(ward.update([stalled, snapshot("b")]))
    stopped, sound = drawn(WardView(ward))[2:4]
    assert ("0.81" in stopped, "no recent window" in stopped, "0.81" in sound) == (
        False,
        True,
        True,
    )


def test_only_the_opened_bed_prepares_its_signal(edf, tmp_path):
    with ExitStack() as stack:
        a, b = (Publisher(name) for name in "ab")
        stack.callback(a.close)
        stack.callback(b.close)
        feed, heard = stack.enter_context(Feed()), set()
        feed.open("b")

        def both_heard():
            a.send(encode(snapshot("a")))
            b.send(encode(snapshot("b")))
            heard.update(event.session for event in feed.receive(0.05))
            return len(heard) == 2

        wait_until(both_heard)
        wait_until(b.wants_signal)
        assert not a.wants_signal()
        feed.open(None)
        wait_until(lambda: not b.wants_signal())

        session = stack.enter_context(rtscreen.run(file=edf, model="none", out=tmp_path / "s"))
        feed.open(session.id)
        assert wait_until(lambda: of(Signal, feed.receive(0.1)))[0].session == session.id


def test_a_session_of_another_version_does_not_end_the_monitor():
    publisher, newer = Publisher("a"), snapshot("a")
    newer.version += 1
    with ExitStack() as stack, Feed() as feed:
        stack.callback(publisher.close)
        events = []

        def heard():
            for line in (encode(newer), b'{"type":"window","index":[]}', encode(snapshot("b"))):
                publisher.send(line)
            events.extend(feed.receive(0.05))
            return len(of(Snapshot, events)) > 2

        wait_until(heard)
    assert [notice.code for notice in of(Notice, events)] == ["version"]
    assert {event.session for event in of(Snapshot, events)} == {"b"}


@pytest.mark.posix
def test_a_monitor_finds_later_sessions_and_tells_of_a_killed_one(edf, tmp_path):
    with started("monitor") as plain, started("monitor", "--json") as json:
        assert "No session is running" in plain.stderr.readline()
        options = ("--file", edf, "--out", tmp_path / "s", "--participant", "P7")
        with started("run", *options) as run:
            events = map(decode, json.stdout)
            session = first(events, lambda event: isinstance(event, Snapshot)).session
            first(plain.stdout, lambda line: re.match(r"\[.* P7\] .* live", line))
            run.kill()
        silent = first(events, lambda event: isinstance(event, Notice) and event.code == "silent")
        assert silent.session == session
        first(plain.stdout, lambda line: "P7] Silent" in line)
        plain.send_signal(signal.SIGINT)
        assert plain.wait() == 0
    assert running_sessions() == {}


@pytest.mark.posix
def test_frozen_and_killed_monitors_cost_a_session_nothing(model, edf, tmp_path):
    with (
        started("monitor", "--json") as frozen,
        started("monitor", "--json") as killed,
        rtscreen.run(file=edf, model=model, speed=20, out=tmp_path / "s") as session,
    ):
        assert frozen.stdout.readline()
        assert killed.stdout.readline()
        frozen.send_signal(signal.SIGSTOP)
        killed.kill()
        for _ in range(3000):  # 30 MB: far more than the backlog and the sockets hold
            session._log.emit(Notice("filler", "x" * 10_000))
        events = list(session)
    assert_same_results(events, list(rtscreen.screen(edf, model)))


@pytest.mark.posix
def test_the_monitor_answers_keys_and_restores_the_terminal():
    import pty
    import select
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    before, publisher = termios.tcgetattr(theirs), Publisher("ward")

    def await_text(text):
        seen = bytearray()

        def shown():
            for name in ("bed 1", "bed 2"):
                publisher.send(encode(snapshot(name)))
            while select.select([ours], [], [], 0)[0]:
                seen.extend(os.read(ours, 2**16))
            return text.encode() in seen

        wait_until(shown)

    with ExitStack() as stack:
        for close, *arguments in ((publisher.close,), (os.close, ours), (os.close, theirs)):
            stack.callback(close, *arguments)
        environment = os.environ | {"TERM": "xterm", "COLUMNS": "80", "LINES": "24"}
        monitor = stack.enter_context(
            started("monitor", stdin=theirs, stdout=theirs, env=environment)
        )
        await_text("2 beds")
        os.write(ours, b"\x1b[B\r")
        await_text("0:08  bed 2")
        os.write(ours, b"\x1b")
        await_text("2 beds")
        os.write(ours, b"q")
        await_text("\x1b[?1049l")  # back to the ordinary screen
        assert monitor.wait() == 0
        assert termios.tcgetattr(theirs) == before


@pytest.mark.posix
def test_keys_are_private_and_never_overwritten(tmp_path):
    folder = tmp_path / "keys"
    assert cli("keys", folder).returncode == 0
    before = {path: path.read_bytes() for path in folder.glob("*/*")}
    assert_refused(cli("keys", folder), "--monitor NAME")
    keys(folder, "desk")
    assert all(path.read_bytes() == content for path, content in before.items())
    assert (folder / "desk/beds.key").read_bytes() == (folder / "monitor/beds.key").read_bytes()
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in folder.rglob("*"))
    for name in ("../up", "Beds", ""):
        with pytest.raises(rtscreen.UserError, match="--monitor is a name"):
            keys(folder, name)


def test_bad_addresses_and_keys_are_refused_before_any_socket_opens(tmp_path):
    made, damaged = keys(tmp_path / "good"), keys(tmp_path / "damaged")
    secret = damaged.beds / "beds.key_secret"
    secret.write_text(secret.read_text()[:-10])
    for words, attempt in (
        ("needs --keys", lambda: PublisherSettings("0.0.0.0")),
        ("needs --keys", lambda: PublisherSettings("127.0.0.1.example:16700")),
        ("--listen too", lambda: PublisherSettings(None, made.beds)),
        ("keys of the beds", lambda: PublisherSettings("localhost", made.monitor)),
        ("is damaged", lambda: PublisherSettings("localhost", damaged.beds)),
        ("no address", lambda: PublisherSettings("localhost:70000")),
        ("no address", lambda: Feed(["16700"])),
        ("keys of the monitor", lambda: Feed(["localhost"], made.beds)),
        ("addresses", lambda: Feed([], made.monitor)),
    ):
        with pytest.raises(rtscreen.UserError, match=words):
            attempt()


def test_a_port_in_use_is_refused():
    with zmq.Context() as context, context.socket(zmq.PUB) as other:
        port = other.bind_to_random_port("tcp://127.0.0.1")
        with pytest.raises(rtscreen.UserError, match="cannot listen"):
            Publisher("a", PublisherSettings(f"localhost:{port}"))
    assert running_sessions() == {}


WITHOUT_KEYS = """
import sys, zmq
subscriber = zmq.Context().socket(zmq.SUB)
subscriber.subscribe(b"")
subscriber.connect(sys.argv[1])
print("ready", flush=True)
sys.stdin.read()
print("messages:", subscriber.poll(0))
"""


def test_another_computer_gets_events_only_with_an_authorised_key(edf, tmp_path):
    made, revoked = keys(tmp_path / "keys"), keys(tmp_path / "keys", "revoked")
    (made.beds / "revoked.key").unlink()
    foreign = keys(tmp_path / "another ward")
    with two_computers() as (bed, desk), ExitStack() as stack:

        def start(computer, *arguments, program=RTSCREEN, **options):
            command = (*computer.enter, *program)
            return stack.enter_context(started(*arguments, command=command, **options))

        assert_refused(desk.run(*RTSCREEN, "monitor", bed.address), "needs --keys")
        admitted, *refused = (
            start(desk, "monitor", bed.address, "--keys", folder.monitor, "--json")
            for folder in (made, revoked, foreign)
        )
        address, python = f"tcp://{bed.address}:16700", (sys.executable, "-c", WITHOUT_KEYS)
        keyless = start(desk, address, program=python, stdin=subprocess.PIPE)
        assert keyless.stdout.readline()
        options = ("--file", edf, "--model", "none", "--listen", "0.0.0.0", "--keys", made.beds)
        for name in "ab":
            start(bed, "run", *options, "--out", tmp_path / name)
        for monitor in refused:
            assert decode(monitor.stdout.readline()).code == "refused"
        sessions = set()
        for event in map(decode, admitted.stdout):
            if isinstance(event, Snapshot) and event.seconds > 1.5:
                sessions.add(event.session)
                if len(sessions) == 2:
                    break
        assert len(sessions) == 2
        assert keyless.communicate()[0] == "messages: 0\n"
        for monitor in refused:
            monitor.kill()
            assert {decode(line).code for line in monitor.stdout} <= {"refused"}


def test_the_documented_subscriber_prints_scores(model, edf, tmp_path):
    script = re.search(r"```python\n(.*?)```", EVENTS_PAGE, re.DOTALL)[1]
    assert len(script.splitlines()) <= 10
    with (
        rtscreen.run(file=edf, model=model, speed=10, out=tmp_path / "s") as session,
        started(session.address, command=(sys.executable, "-u", "-c", script)) as subscriber,
    ):
        start, score = subscriber.stdout.readline().split()
    (window,) = (w for w in of(Window, list(session)) if w.start == float(start))
    assert window.scores["depression"] == float(score)


@pytest.mark.parametrize("kind", get_args(AnyEvent))
def test_every_field_of_every_event_is_documented(kind):
    row = re.search(rf"(?m)^\| `{kind.__struct_config__.tag}` \|.*", EVENTS_PAGE)[0]
    fields = set(kind.__struct_fields__) - {"version", "session"}
    assert not fields - set(re.findall(r"`(\w+)`", row))
