import secrets
import subprocess
import sys
import time
from contextlib import contextmanager

import pylsl

from rtscreen.events import decode
from tests.support.signals import FRONTAL

RTSCREEN = (sys.executable, "-m", "rtscreen")


def unique(prefix="test"):
    """A stream's name that no other test has."""
    return f"{prefix}-{secrets.token_hex(4)}"


def cli(*arguments, **options):
    command = [*RTSCREEN, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=280, **options)


def events_of(result):
    assert result.returncode == 0, result.stderr
    return [decode(line) for line in result.stdout.splitlines()]


def assert_refused(result, *words):
    assert result.returncode == 2, result.stderr
    assert "Traceback" not in result.stderr
    assert result.stderr.count("rtscreen: ") == 1
    for word in words:
        assert word in result.stderr


@contextmanager
def started(*arguments, command=RTSCREEN, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    with subprocess.Popen([*command, *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def outlet(name, labels=FRONTAL, sfreq=256.0, unit="microvolts", source_id=None, count=None):
    """A sender as anybody would write one with pylsl."""
    info = pylsl.StreamInfo(name, "EEG", count or len(labels), sfreq, "double64", source_id or name)
    channels = info.desc().append_child("channels")
    for label in labels:
        channel = channels.append_child("channel")
        channel.append_child_value("label", label)
        channel.append_child_value("unit", unit)
    return pylsl.StreamOutlet(info)


def send(sender, chunk):
    assert sender.wait_for_consumers(60)
    sender.push_chunk(chunk.samples, chunk.stamps.tolist())


def until(events, condition):
    """The events up to the first that meets the condition."""
    seen = []
    for event in events:
        seen.append(event)
        if condition(event):
            return seen
    raise AssertionError(f"the session ended first: {seen}")
