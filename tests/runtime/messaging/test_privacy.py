"""Who can watch a session, and what the machine's other users can read."""

import os
import shutil
import signal
import stat
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
import zmq

import rtscreen
from rtscreen.dashboard.feed import Feed
from rtscreen.events import Notice, encode
from rtscreen.messaging import private_socket as private
from rtscreen.messaging.curve import own_keyring
from rtscreen.messaging.publisher import Publisher, PublisherSettings
from rtscreen.messaging.running_sessions import running_sessions
from rtscreen.user_dirs import state_folder
from tests.support.processes import started, wait_until
from tests.support.signals import of

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it needs Unix's users and sockets")
as_root = pytest.mark.skipif(os.name != "posix" or os.getuid(), reason="only root can be others")

STRANGER, NURSE, WATCHERS = 61001, 61002, 61003

# It changes user after its imports, since Python itself may be in root's home.
WATCH = """
import encodings.ascii, encodings.idna, os, sys, zmq, zmq.auth
from rtscreen import UserError, monitor
user, group, address, keys = *map(int, sys.argv[1:3]), sys.argv[3], sys.argv[4] or None
context = zmq.Context()
os.setgroups([group]); os.setgid(user); os.setuid(user)
plain = context.socket(zmq.SUB)
plain.linger = 0
plain.subscribe(b"")
plain.connect(address)
try:
    told = next(monitor(address, keys, duration=30))
    print(told.code if not told.session else "watched")
except UserError as error:
    print(error)
print("plain:", bool(plain.poll(1500)))
"""


@pytest.fixture
def commons(monkeypatch):
    """A folder that every user can enter, and a umask that hides nothing."""
    before = os.umask(0)
    with tempfile.TemporaryDirectory(dir="/tmp") as name:
        (folder := Path(name)).chmod(0o777)
        (folder / "state/sockets").mkdir(parents=True)
        monkeypatch.setenv("RTSCREEN_STATE", str(folder / "state"))
        yield folder
    os.umask(before)


def watch(commons, user, address, keys="", group=None):
    """What `monitor` tells that user, and whether a plain subscriber of theirs gets anything."""
    arguments = map(str, (user, group or user, address, keys))
    done = subprocess.run(
        [sys.executable, "-c", WATCH, *arguments],
        env=os.environ | ({"RTSCREEN_STATE": str(commons / str(user))} if user else {}),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    told, plain = done.stdout.splitlines()
    return told, plain == "plain: True"


def heard(publisher, feed):
    def arrived():
        publisher.send(encode(Notice("source", "hello", session="a")))
        return of(Notice, feed.receive(0.05))

    return wait_until(arrived)[0].code == "source"


@as_root
def test_only_its_owner_can_watch_a_session_or_find_it(commons, edf):
    options = {"sessions": commons / "ward/sessions", "listen": "localhost"}
    with rtscreen.run(file=edf, model="none", participant="P7", **options) as session:
        assert watch(commons, 0, session.address) == ("watched", True)
        assert watch(commons, 0, session.listening) == ("watched", False)
        told, plain = watch(commons, STRANGER, session.address)
        assert ("another user's session" in told, plain) == (True, False)
        assert watch(commons, STRANGER, session.listening) == ("refused", False)
        seen = subprocess.run(
            ["find", commons], user=STRANGER, group=STRANGER, extra_groups=[], cwd="/",
            capture_output=True, text=True,
        ).stdout  # fmt: skip
        assert "ward" in seen
        assert session.id not in seen + session.address


@as_root
def test_a_group_can_watch_a_service_and_nobody_else(commons, edf):
    made = rtscreen.keys(commons / "made")
    shared = shutil.copytree(made.monitor, commons / "monitor")
    for path in (shared, *shared.iterdir()):  # as docs/deployment.md installs them
        os.chown(path, 0, WATCHERS)
        path.chmod(0o750 if path.is_dir() else 0o640)
    options = {"listen": "localhost", "keys": made.beds}
    with rtscreen.run(file=edf, model="none", out=commons / "s", **options) as session:
        assert watch(commons, NURSE, session.listening, shared, WATCHERS) == ("watched", False)
        told, plain = watch(commons, STRANGER, session.listening, shared)
        assert ("join its group" in told, plain) == (True, False)


@as_root
def test_without_unix_sockets_a_session_is_its_owners_too(commons, edf, monkeypatch):
    monkeypatch.setattr(zmq, "has", lambda _: False)
    options = {"listen": "localhost", "keys": (made := rtscreen.keys(commons / "made")).beds}
    with rtscreen.run(file=edf, model="none", out=commons / "s", **options) as session:
        assert session.address.startswith("tcp://127.0.0.1:")
        assert watch(commons, STRANGER, session.address) == ("refused", False)
        assert next(rtscreen.monitor()).session == session.id
        assert next(rtscreen.monitor(session.address)).session == session.id
        assert next(rtscreen.monitor(session.listening, made.monitor)).session == session.id


def test_one_monitor_hears_a_socket_and_a_port(commons):
    with (
        closing(Publisher("a", PublisherSettings("localhost"))) as a,
        closing(Publisher("b")) as b,
        Feed([a.listening]) as feed,
    ):
        assert heard(a, feed)
        feed._given.add(b.address)  # after the port, whose keys must not be used for it
        list(feed.receive(0.2))
        assert heard(b, feed)


@pytest.mark.parametrize("name", ["x" * 120, "Zoë's files", "a\udcff\n"])
def test_any_home_folder_gives_a_private_socket_that_is_cleared(commons, monkeypatch, name):
    monkeypatch.setenv("RTSCREEN_STATE", str(commons / name))
    (commons / name).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(commons / name))
    with closing(Publisher("a")) as publisher, Feed() as feed:
        folder = Path(publisher.address.removeprefix("ipc://")).parent
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
        assert heard(publisher, feed)
    assert not folder.exists()
    assert {path.name for path in (commons / name).iterdir()} == {"sessions", "sockets"}


def test_a_frozen_session_stays_listed_and_a_killed_ones_socket_is_cleared(commons, edf):
    with started("run", "--file", edf, "--model", "none", "--out", commons / "s") as run:
        (address,) = wait_until(running_sessions).values()
        assert next(rtscreen.monitor(address)).session in running_sessions()
        run.send_signal(signal.SIGSTOP)
        assert all(running_sessions() for _ in range(300))  # more than a socket's backlog
    assert not private.is_bound(address)
    Publisher("next").close()
    assert not [*state_folder("sockets").iterdir(), *state_folder("sessions").iterdir()]


def test_a_damaged_key_or_address_is_named(commons):
    assert own_keyring() == own_keyring()
    (file,) = state_folder("keys").iterdir()
    file.write_text("")
    with pytest.raises(rtscreen.UserError, match="Delete it"):
        own_keyring()
    for address in ("ipc://", "ipc:///" + "x" * 200):
        with pytest.raises(rtscreen.UserError, match="no address"):
            Feed([address])
