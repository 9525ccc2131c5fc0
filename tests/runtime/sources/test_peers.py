"""LSL between two computers, and with other programs' default settings, in network namespaces."""

import sys

import numpy as np
import pytest

from tests.support.namespaces import two_computers
from tests.support.processes import RTSCREEN, started
from tests.support.sources import microvolts

# Both use LSL's default settings, which multicast: they run only inside a namespace.
PYLSL = """
import pylsl
(found,) = pylsl.resolve_byprop("name", "bed", timeout=30)
print(len(pylsl.StreamInlet(found).pull_sample(30)[0]))
"""
MNE_LSL = """
from mne_lsl.lsl import resolve_streams
print(*(found.n_channels for found in resolve_streams(30, name="bed")))
"""
AMPLIFIER = """
import pylsl, time
outlet = pylsl.StreamOutlet(pylsl.StreamInfo("g.USBamp", "EEG", 2, 250, "float32", "usb"))
print(flush=True)
outlet.wait_for_consumers(60)
outlet.push_chunk([[n, -n] for n in range(250)])
time.sleep(60)
"""


@pytest.fixture
def computers():
    with two_computers() as computers:
        yield computers


def replay(computer, edf, *options):
    return started("replay", edf, "--name", "bed", *options, command=(*computer.enter, *RTSCREEN))


def test_peer_reaches_a_makers_app_on_another_computer(computers, tmp_path):
    there, here = computers
    with started("-c", AMPLIFIER, command=(*there.enter, sys.executable)) as app:
        app.stdout.readline()
        assert "g.USBamp" not in here.run(*RTSCREEN, "streams").stdout
        options = ("--channels", "C3,C4", "--model", "none", "--duration", 1, "--out", tmp_path)
        result = here.run(
            *RTSCREEN, "run", "--stream", "g.USBamp", "--peer", there.address, *options
        )
    assert result.returncode == 0, result.stderr
    np.testing.assert_array_equal(microvolts(tmp_path)[:, 0], np.arange(250))


def test_only_with_network_does_another_computer_discover_our_stream(computers, edf):
    there, here = computers
    with replay(there, edf) as sender:
        sender.stderr.readline()
        assert here.run(sys.executable, "-c", PYLSL.replace("timeout=30", "timeout=1.5")).returncode
    with replay(there, edf, "--network") as sender:
        sender.stderr.readline()
        assert here.run(sys.executable, "-c", PYLSL).stdout.strip() == "3"


def test_default_clients_find_our_stream_with_loopback_alone(computers, edf):
    alone = computers[0]
    alone.run("ip", "link", "delete", "cable", check=True)
    with replay(alone, edf) as sender:
        sender.stderr.readline()
        for client in (MNE_LSL, PYLSL):
            assert alone.run(sys.executable, "-c", client).stdout.strip() == "3"
