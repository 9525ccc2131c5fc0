import subprocess
import sys

import numpy as np
import pylsl
import pytest

from rtscreen.sources.pull import pull
from tests.support.processes import outlet, send, started, unique, wait_until
from tests.support.signals import eeg, stamped

SENDER = """
import os, sys, time
from rtscreen.sources.network import configure
from tests.support.processes import outlet
configure()
sender = outlet(sys.argv[1])
sender.wait_for_consumers(60)
sender.push_chunk([[1.0, 2.0, 3.0]] * 5)
input()
time.sleep(1)
os._exit(0)
"""


def connect(name):
    inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", name, timeout=60)[0], recover=False)
    inlet.open_stream(60)
    return inlet


def test_it_gives_what_was_asked_for_and_then_the_rest():
    sender, chunk = outlet(name := unique()), stamped(eeg(1))
    inlet = connect(name)
    send(sender, chunk)
    wait_until(lambda: inlet.samples_available() == 256)
    parts = [pull(inlet, 60, 200), pull(inlet, 0.2, 200), pull(inlet, 0.01, 200)]
    assert [len(stamps) for _, stamps in parts] == [200, 56, 0]
    for received, sent in zip(zip(*parts, strict=True), chunk, strict=True):
        np.testing.assert_array_equal(np.concatenate(received), sent)


@pytest.mark.parametrize("ours", [True, False])
def test_a_sender_that_dies_during_the_wait_loses_nothing_unlike_with_pylsl(ours):
    """Once pylsl's own `pull_chunk` keeps those samples, `pull` can go."""
    with started(
        name := unique(), command=(sys.executable, "-c", SENDER), stdin=subprocess.PIPE
    ) as sender:
        inlet = connect(name)
        wait_until(lambda: inlet.samples_available() == 5)
        print(file=sender.stdin, flush=True)
        if ours:
            assert pull(inlet, 60, 100)[0].tolist() == [[1, 2, 3]] * 5
        with pytest.raises(pylsl.util.LostError):
            pull(inlet, 60, 100) if ours else inlet.pull_chunk(60, 100)
