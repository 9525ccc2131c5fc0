"""The bridge to g.Pype, against a stand-in for it."""

import json
from contextlib import closing
from importlib.util import find_spec

import pytest

from rtscreen import Overrides, UserError
from rtscreen.sources.devices import Connection, open_device
from tests.support.emulation import numbers_of
from tests.support.rigs import FOREHEAD, pretend_gpype
from tests.support.sources import Tap


def test_a_usbamp_has_the_fatigue_cap_with_one_ground_and_reference(tmp_path, monkeypatch):
    pretend_gpype(tmp_path, monkeypatch)
    with closing(open_device(Connection("gusbamp", serial="UB-2020.01.01"))) as source:
        tap = Tap(source)
        tap.take(50)
    assert " ".join(source.layout.names) == "Fp1 Fp2 F7 F3 Fz F4 F8 T7 Cz T8 P7 P3 P4 P8 O1 O2"
    assert list(numbers_of(tap.microvolts)[:50]) == list(range(50))
    assert json.loads((tmp_path / "settings.json").read_text()) == {
        "serial": "UB-2020.01.01",
        "sampling_rate": 1200,
        "channel_count": 16,
        "enable_counter": False,
        "common_ground": [True] * 4,
        "common_reference": [True] * 4,
        "bipolar_channels": [0] * 16,
    }
    assert "hardware filters." in tap.notes[0]


def test_a_nautilus_that_gpype_gave_up_on_is_opened_again(tmp_path, monkeypatch):
    pretend_gpype(tmp_path, monkeypatch)
    with closing(open_device(Connection("gnautilus"), Overrides(FOREHEAD))) as source:
        tap = Tap(source)
        tap.take(5)
        (tmp_path / "switched-off").touch()
        tap.until_told("no valid sample")
        tap.until_told("is back")
        tap.take(5)
    assert tap.chunks[-1].samples[-1, source.layout.validity.column] == 1


@pytest.mark.parametrize(
    ("fault", "words"), [("unlicensed", "no licence"), ("no-gds", "which brings gtec_gds")]
)
def test_a_refusal_is_explained(tmp_path, monkeypatch, fault, words):
    pretend_gpype(tmp_path, monkeypatch)
    (tmp_path / fault).touch()
    with pytest.raises(UserError, match=words):
        open_device(Connection("gusbamp"))


@pytest.mark.skipif(bool(find_spec("gpype")), reason="g.Pype is installed")
def test_a_missing_gpype_is_explained():
    with pytest.raises(UserError, match="Install gpype"):
        open_device(Connection("gusbamp"))


@pytest.mark.parametrize("channels", [None, ("1=Fp1",)])
def test_electrodes_are_never_assumed(channels):
    with pytest.raises(UserError, match="--channels"):
        open_device(Connection("ghiamp"), Overrides(channels))
