"""What every driver does, each against an emulated device."""

import threading
from contextlib import closing, contextmanager, suppress
from importlib.metadata import entry_points

import numpy as np
import pytest

import rtscreen
from rtscreen.errors import UserError
from rtscreen.events import Gap
from rtscreen.files import open_recording
from rtscreen.layout.chunk import join
from rtscreen.sources.devices import open_device
from rtscreen.sources.discovery import describe, find
from rtscreen.sources.publish import stream
from rtscreen_drivers import reconnecting
from tests.support.emulation import numbers_of
from tests.support.processes import unique, wait_until
from tests.support.rigs import LOST, RIGS
from tests.support.signals import of
from tests.support.sources import Tap, microvolts


@pytest.fixture(params=RIGS)
def rig(request, tmp_path, monkeypatch):
    with RIGS[request.param](tmp_path, monkeypatch) as rig:
        yield rig


@contextmanager
def directly(rig):
    yield {"device": rig.connection, "overrides": rig.overrides}


@contextmanager
def over_lsl(rig):
    name, stop, told = unique(), threading.Event(), []
    options = {"overrides": rig.overrides, "stop": stop, "tell": told.append}
    sender = threading.Thread(target=stream, args=(rig.connection, name), kwargs=options)
    sender.start()
    try:
        wait_until(lambda: told or not sender.is_alive())
        header = describe(find(name))[1]
        stated = [(c.label, c.unit, c.type) for c in header.columns[: len(rig.names)]]
        assert stated == [(name, "microvolts", "EEG") for name in rig.names]
        assert (header.type, header.device, header.sfreq) == ("EEG", rig.device, rig.sfreq)
        yield {"stream": name}
    finally:
        stop.set()
        sender.join()


def has_samples(folder):
    """The file exists a moment before its headers and first samples are in it."""
    with suppress(UserError):
        return open_recording(folder).seconds > 0


def test_every_driver_has_a_rig():
    drivers = entry_points(group="rtscreen.drivers")
    assert {d.name for d in drivers if d.module.startswith("rtscreen_drivers")} == set(RIGS)


@pytest.mark.parametrize("route", [directly, over_lsl])
def test_a_session_has_every_sample_and_each_loss(rig, route, tmp_path):
    out = tmp_path / "session"
    with route(rig) as source, rtscreen.run(**source, model="none", out=out) as session:
        wait_until(lambda: has_samples(out))
        if rig.lose:
            rig.lose()
        wait_until(lambda: rtscreen.inspect(out).gaps if rig.lose else True)
        wait_until(lambda: open_recording(out).seconds > 0.6)
        session.stop()
        gaps = of(Gap, list(session))
    layout = open_recording(out).layout
    assert (layout.names, layout.sfreq, layout.device) == (rig.names, rig.sfreq, rig.device)
    steps = np.diff(numbers_of(microvolts(out)))
    assert set(steps[steps > 0]) <= {1, LOST + 1}  # a playback board may start again
    if rig.lose:
        assert pytest.approx(LOST / rig.sfreq) in [gap.seconds for gap in gaps]
        assert len(gaps) >= (steps != 1).sum()


def test_a_silent_device_is_opened_again_after_a_gap(rig, monkeypatch):
    monkeypatch.setattr(reconnecting, "SILENCE", 0.5)
    with closing(open_device(rig.connection, rig.overrides)) as source:
        tap = Tap(source)
        tap.take(20)
        rig.freeze()
        tap.until_told("fallen silent")
        tap.until_told("is back")
        tap.take(20)
    numbers_of(tap.microvolts)
    assert max(found.seconds for found in tap.breaks if found.cause == "lost") > 0.3
    assert (np.diff(join(tap.chunks).stamps) > 0).all()
