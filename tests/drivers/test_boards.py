"""BrainFlow's own serial driver, against a Cyton on a pseudo-terminal."""

import signal
import sys
from contextlib import closing

import numpy as np
import pytest

from rtscreen import Overrides, UserError
from rtscreen.events import Summary, Window
from rtscreen.sources.devices import Connection, open_device
from rtscreen.sources.lsl import LslSource
from rtscreen_drivers import reconnecting, system_libraries
from tests.support.cyton import Cyton, packet
from tests.support.emulation import STEP_UV, numbers_of
from tests.support.processes import cli, events_of, started, unique
from tests.support.rigs import ant_neuro, radio
from tests.support.signals import CAP, of
from tests.support.sources import Tap


@pytest.fixture
def board(tmp_path):
    board = Cyton(tmp_path / "dongle")
    yield board
    board.unplug()


def test_every_value_is_exact_and_each_lost_or_broken_packet_is_a_gap(board):
    values = np.random.default_rng(0).integers(-(2**23), 2**23, (600, 8))
    values[:2] = [[2**23 - 1], [-(2**23)]]
    packets = list(map(packet, range(600), values))
    packets[300:303] = [b""] * 3
    packets[400] = packets[400][:-1] + b"\x00"
    board.first_packets = b"".join(packets)
    with closing(open_device(Connection("cyton", str(board.port)), Overrides(CAP[:8]))) as source:
        tap = Tap(source)
        tap.take(596)
    kept = np.delete(values, [300, 301, 302, 400], axis=0)
    np.testing.assert_allclose(tap.microvolts[:596], kept * STEP_UV, atol=1e-6, rtol=0)
    assert [(round(b.start * 250), round(b.seconds * 250)) for b in tap.breaks[:2]] == [
        (300, 3),
        (400, 1),
    ]
    assert board.commands.startswith(b"vdcb")


def test_a_dongle_can_be_pulled_and_plugged_in_again(board, monkeypatch):
    monkeypatch.setattr(reconnecting, "SILENCE", 0.5)
    with closing(open_device(Connection("cyton", str(board.port)))) as source:
        tap = Tap(source)
        tap.take(50)
        board.unplug()
        tap.until_told("port does not open")
        board.plug_in()
        tap.until_told("is back")
        tap.take(50)
    numbers = numbers_of(tap.microvolts)
    missing = numbers[-1] - numbers[0] + 1 - len(numbers)
    assert sum(found.seconds for found in tap.breaks) == pytest.approx(missing / 250, abs=1.1)
    assert missing > 250


def test_the_shipped_model_runs_on_a_cyton_from_the_command_line(board, tmp_path):
    options = ("--port", board.port, "--duration", 2.5, "--out", tmp_path / "s", "--json")
    events = events_of(cli("run", "--device", "cyton", *options))
    assert of(Window, events)
    assert isinstance(events[-1], Summary)


@pytest.mark.posix
def test_stream_publishes_any_board_until_ctrl_c():
    name, montage = unique(), ",".join(CAP[:16])
    options = ("--board", "synthetic", "--channels", montage, "--name", name)
    with started("stream", "brainflow", *options) as sender:
        assert "16 EEG channels at 250 Hz" in sender.stderr.readline()
        with closing(LslSource(name)) as source:
            Tap(source).take(10)
        sender.send_signal(signal.SIGINT)
        assert "Traceback" not in sender.communicate(timeout=60)[1]
    assert source.layout.names == CAP[:16]


def test_a_board_that_is_off_is_explained(tmp_path):
    board = Cyton(tmp_path / "dongle", switched_on=False)
    with pytest.raises(UserError, match="switch it on"):
        open_device(Connection("cyton", str(board.port)))
    board.unplug()


@pytest.mark.parametrize(
    ("connection", "words"),
    [
        (Connection("cyton"), "--port"),
        (Connection("cyton", "/no/such/port"), "port does not open"),
        (Connection("cyton", "x" * 300), "port does not open"),  # no status, like a busy COM3
        (Connection("cyton", "x" * 5000), "at most"),
        (Connection("brainflow", board="nonsense"), "cyton_daisy"),
        (Connection("brainflow", board="pieeg"), "8 electrodes.*--channels"),
        (Connection("brainflow", board="CALLIBRI_ECG_BOARD"), "no EEG channel"),
        (Connection("nonsense"), "cyton, emotiv"),
    ],
)
def test_mistakes_are_explained(connection, words):
    with pytest.raises(UserError, match=words):
        open_device(connection)


def test_a_mounted_daisy_does_not_get_between_the_cytons_samples(tmp_path):
    board = Cyton(tmp_path / "dongle", daisy=True)
    with closing(open_device(Connection("cyton", str(board.port)))) as source:
        tap = Tap(source)
        tap.take(50)
    board.unplug()
    assert set(np.diff(numbers_of(tap.microvolts))) == {1}


def test_a_daisy_that_is_not_there_is_refused(board):
    with pytest.raises(UserError, match="no Daisy"):
        open_device(Connection("brainflow", str(board.port), board="2"), Overrides(CAP[:16]))


def test_ant_neuros_volts_become_microvolts(tmp_path):
    with closing(open_device(ant_neuro(tmp_path), Overrides(CAP[:8]))) as source:
        tap = Tap(source)
        tap.take(50)
    assert list(numbers_of(tap.microvolts)[:50]) == list(range(50))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have Bluetooth built in")
@pytest.mark.parametrize(
    ("file", "words"), [("libabsent.so.3", "apt install libbluetooth3"), ("libc.so.6", "switch it")]
)
def test_a_missing_library_is_not_blamed_on_the_headset(tmp_path, monkeypatch, file, words):
    radio(tmp_path, monkeypatch, [])
    library = system_libraries.LIBRARIES[0]._replace(file=file)
    monkeypatch.setattr(system_libraries, "LIBRARIES", (library,))
    with pytest.raises(UserError, match=words):
        open_device(Connection("unicorn"))
