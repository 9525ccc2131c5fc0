"""A stand-in for the few public names of g.Pype that the bridge uses. It holds no code of g.tec's.

Files in the folder PRETEND_GPYPE stage its faults, and it leaves its settings there.
"""

import json
import os
import threading
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from tests.support.emulation import STEP_UV, Ticker, counts

FOLDER = Path(os.environ["PRETEND_GPYPE"])
Constants = SimpleNamespace(Defaults=SimpleNamespace(PORT_IN="in"))


class Sink:
    pass


class Amplifier:
    def __init__(self, **settings):
        print("g.Pype talks on standard output")
        if (FOLDER / "no-gds").exists():
            raise RuntimeError("GDS library not available: No module named 'gtec_gds'.")
        assert not os.read(0, 1)  # as a library may on Windows, it touches standard input
        (FOLDER / "settings.json").write_text(json.dumps(settings))
        self.settings = SimpleNamespace(**settings)
        listed = FOLDER / "amplifiers"  # the serial numbers of those that are switched on
        there = listed.read_text().split() if listed.exists() else ["UB-2020.01.01"]
        self._serial = settings["serial"] or there[0]
        if self._serial not in there:
            raise RuntimeError(f"{self._serial} is not connected")

    def device_serial(self):
        return self._serial

    def block(self, numbers, lost):
        return counts(numbers, self.settings.channel_count)[lost:] * STEP_UV


class GHIamp(Amplifier):
    pass


class GUSBamp(Amplifier):
    def block(self, numbers, lost):
        block = super().block(numbers, lost)
        if getattr(self.settings, "bipolar_channels", None) != [0] * 16:
            block[:, 1] -= block[:, 2]  # as the last program left it
        if self.settings.enable_counter:
            block[:, 15] = (np.array(numbers[lost:]) + 999_500) % 1_000_000
        return block


class GNautilus(Amplifier):
    def block(self, numbers, lost):
        assert self.settings.validation_indicator
        return np.c_[super().block(numbers, 0), np.arange(len(numbers)) >= lost]


class Pipeline:
    failure = None

    def connect(self, source, target):
        self._source, self._target, self._stop = source, target, threading.Event()

    def start(self):
        if (FOLDER / "unlicensed").exists():
            raise PermissionError("no entitlement")
        (FOLDER / "freeze").unlink(missing_ok=True)
        threading.Thread(target=self._run, daemon=True).start()

    def _run(self):
        ticker, to_lose = Ticker(self._source.settings.sampling_rate), 0
        while not (self._stop.is_set() or (FOLDER / "freeze").exists()):
            for order in FOLDER.glob("lose-*"):
                to_lose = int(order.name.removeprefix("lose-"))
                order.unlink()
            numbers = ticker.due()
            if (FOLDER / "switched-off").exists():  # its base station sends on, and never recovers
                (FOLDER / "switched-off").unlink()
                self.failure = {"message": "no valid sample for a long time"}
            to_lose = len(numbers) if self.failure else to_lose
            lost = min(to_lose, len(numbers))
            to_lose -= lost
            self._target.step({"in": self._source.block(numbers, lost)})

    def stop(self):
        self._stop.set()

    def close(self):
        pass
