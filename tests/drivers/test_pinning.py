"""After a break, a driver goes on with the headset that it had, or not at all."""

import threading
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest

from rtscreen import Overrides, UserError
from rtscreen.sources.devices import Connection, open_device
from rtscreen.sources.lsl import LslSource
from rtscreen.sources.publish import stream
from rtscreen_drivers import brainflow_address as board_address
from rtscreen_drivers import reconnecting
from tests.support.cyton import Cyton
from tests.support.processes import unique, wait_until
from tests.support.rigs import FOREHEAD, cortex, pretend_gpype, radio
from tests.support.sources import Tap

MAC = "00:55:DA:B0:12:34"
UUID = "6D2A54F1-0B7C-4E39-9A11-52C3E8F07B64"  # what macOS gives for an address


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(reconnecting, "SILENCE", 0.5)


def test_an_amplifier_is_asked_for_by_the_serial_that_first_answered(tmp_path, monkeypatch):
    pretend_gpype(tmp_path, monkeypatch)
    (there := tmp_path / "amplifiers").write_text("HA-1 HA-2")
    with closing(open_device(Connection("ghiamp"), Overrides(FOREHEAD))) as source:
        tap = Tap(source)
        tap.take(5)
        there.write_text("HA-2")
        (tmp_path / "freeze").touch()
        tap.until_told("HA-1 is not connected")
        assert not any("is back" in note for note in tap.notes)
        there.write_text("HA-2 HA-1")
        tap.until_told("is back")
    assert source.header.sender == "HA-1"


def test_a_radio_board_without_a_name_is_not_looked_for_again(tmp_path, monkeypatch):
    monkeypatch.setattr(reconnecting, "FIRST_SILENCE", 1.5)
    opened = radio(tmp_path, monkeypatch, serials := ["UN-1", "UN-2"])
    with closing(open_device(Connection("unicorn"))) as source:
        serials.remove("UN-1")
        with pytest.raises(UserError, match=r"another person's.*--serial"):
            Tap(source).until(lambda: len(opened) > 1)
    assert opened == ["UN-1"]


def test_a_named_radio_board_is_waited_for(tmp_path, monkeypatch):
    opened = radio(tmp_path, monkeypatch, serials := ["UN-2", "UN-1"])
    with closing(open_device(Connection("unicorn", serial="UN-1"))) as source:
        tap = Tap(source)
        serials.remove("UN-1")
        tap.until_told("Still trying")
        serials.append("UN-1")
        tap.until_told("is back")
    assert (source.header.sender, opened) == ("UN-1", ["UN-1"] * 2)


@pytest.mark.posix
def test_a_port_that_goes_to_another_dongle_is_not_followed(tmp_path, monkeypatch):
    monkeypatch.setattr(board_address, "BY_ID", tmp_path / "by-id")
    board_address.BY_ID.mkdir()
    ours, other = (Cyton(board_address.BY_ID / f"usb-FTDI_DM0{n}") for n in (1, 2))
    (port := tmp_path / "ttyUSB0").symlink_to(ours.port.resolve())
    with closing(open_device(Connection("cyton", str(port)))) as source:
        tap = Tap(source)
        tap.take(5)
        ours.unplug()
        port.unlink()
        port.symlink_to(other.port.resolve())
        tap.until_told("port does not open")
        ours.plug_in()
        tap.until_told("is back")
    assert (source.header.sender, other.commands) == ("usb-FTDI_DM01", b"")
    ours.unplug()
    other.unplug()


@pytest.mark.parametrize(
    ("board", "port", "serial", "sender"),
    [
        ("MUSE_2_BOARD", None, None, None),
        ("MUSE_2_BOARD", MAC, None, MAC),
        ("MUSE_2_BOARD", UUID, None, UUID),
        ("MUSE_2_BLED_BOARD", "COM3", None, None),
        ("MUSE_2_BLED_BOARD", "COM3", "Muse-1234", "Muse-1234"),
        ("GANGLION_BOARD", "COM3", "Ganglion-1", None),  # BrainFlow ignores it
        ("GANGLION_BOARD", "COM3", MAC, MAC),
        ("UNICORN_BOARD", MAC, None, None),
        ("CYTON_BOARD", "COM3", None, "COM3"),
        ("CYTON_WIFI_BOARD", "127.0.0.1:6000", None, "127.0.0.1"),
    ],
)
def test_a_board_is_known_only_by_what_brainflow_picks_it_by(board, port, serial, sender):
    parameters = SimpleNamespace(ip_address="", serial_port="")
    found = board_address.locate(board, Connection("brainflow", port, serial), parameters)
    assert found.sender == sender
    assert sender is None or sender in vars(parameters).values()


def test_stream_started_again_is_known_by_its_headset(tmp_path, monkeypatch):
    @contextmanager
    def streaming(port):
        stop, told = threading.Event(), []
        options = {"stop": stop, "tell": told.append}
        sender = threading.Thread(
            target=stream, args=(Connection("emotiv", port), name), kwargs=options
        )
        sender.start()
        try:
            wait_until(lambda: told)
            yield
        finally:
            stop.set()
            sender.join()

    name = unique()
    with cortex(tmp_path, monkeypatch) as service:
        with streaming(service.port):
            tap = Tap(LslSource(name))
            tap.take(5)
        with closing(tap.source):
            with streaming(service.port):
                tap.until_told(f"The stream {name} is back")
                tap.take(5)
            service.headsets = ["EPOCX-3C4D"]
            with streaming(service.port):
                tap.until_told("its serial number differs")
    assert tap.source.header.sender.startswith("EPOCX-1A2B ")
