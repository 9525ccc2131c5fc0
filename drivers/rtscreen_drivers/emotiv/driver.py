"""Emotiv EPOC X, EPOC+, Insight and Flex, through the Cortex API."""

import contextlib
import math
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from importlib.util import find_spec
from typing import Any

import numpy as np
from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.layout.header import SIMULATED_MARK, Column, Header, Overrides
from rtscreen.sources.devices import Check, Connection
from rtscreen_drivers.emotiv import quota
from rtscreen_drivers.emotiv.cortex import PORT, Cortex
from rtscreen_drivers.emotiv.handshake import (
    Account,
    activate,
    authorise,
    connect_headset,
    open_session,
    subscribe,
    wiring_of,
)
from rtscreen_drivers.link import Broken, Rows
from rtscreen_drivers.reconnecting import Watched

CREDENTIALS = ("EMOTIV_CLIENT_ID", "EMOTIV_CLIENT_SECRET")
_SET_THEM = f"Create a Cortex app at emotiv.com, and set {' and '.join(CREDENTIALS)}."
_NOT_SENSORS = ("COUNTER", "INTERPOLATED", "RAW_CQ", "MARKER_HARDWARE", "MARKERS")
_FLAGS = _NOT_SENSORS[:2]
_WIRE = re.compile(r"(CMS|DRL|[LR][A-HJ-Q])\s*=\s*(\w+)", re.IGNORECASE)
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError)
_ENDINGS = {
    0: "Cortex has stopped the streams.",
    1: "Cortex has closed the session.",
    3: "the user has signed out of EMOTIV Launcher.",
    11: "Cortex asks for a new connection.",
    20: "the disk is nearly full, so Cortex has dropped the headset.",
    103: "Cortex has lost the headset.",
}


def connect(connection: Connection, overrides: Overrides) -> Watched:
    if not all(os.environ.get(name) for name in CREDENTIALS):
        raise UserError(f"the Emotiv driver has no credentials. {_SET_THEM}")
    port = connection.port or str(PORT)
    if not (port.isdecimal() and 0 < int(port) < 2**16):
        raise UserError(f"for Emotiv, --port is Cortex's port on this computer, such as {PORT}.")
    wires = {item: _WIRE.fullmatch(item) for item in overrides.channels or ()}
    wiring = {wire[1].upper(): wire[2] for wire in wires.values() if wire}
    if wiring:
        overrides = replace(overrides, channels=tuple(i for i in wires if not wires[i]) or None)
    account = Account(*(os.environ[name].strip() for name in CREDENTIALS))
    return Watched(Headset(account, int(port), connection.serial, wiring), overrides)


class Headset:
    def __init__(
        self, account: Account, port: int, name: str | None, wiring: Mapping[str, str]
    ) -> None:
        self._account, self._port, self._name, self._wiring = account, port, name, wiring
        self._cortex: Cortex | None = None
        self._token = self._session = ""

    def open(self) -> Header:
        """Connect the headset and describe it. Nothing is drawn from the licence before `start`."""
        quota.check()
        cortex = self._cortex = Cortex(self._port)
        with _explained():
            self._token = authorise(cortex, self._account)
            headset = connect_headset(cortex, self._name, self._wiring)
            name = self._name = headset["id"]  # never another's, after a break
            self._wiring = wiring_of(headset) or self._wiring  # a Flex forgets it in a break
            self._session = open_session(cortex, self._token, name)
            wired = [site for wire, site in sorted(self._wiring.items()) if wire[0] in "LR"]
            self._sensors = wired or [str(sensor) for sensor in headset["sensors"]]
            sfreq, device = float(headset["settings"]["eegRate"]), f"Emotiv {name.split('-')[0]}"
        device += SIMULATED_MARK if headset.get("isVirtual") else ""
        slow = [*(f"CQ_{sensor}" for sensor in self._sensors), "BATTERY_PERCENT"]
        columns = (
            *(Column(sensor, "microvolts", "EEG") for sensor in self._sensors),
            *(Column(label, "", "misc") for label in (*_FLAGS, *slow)),
        )
        return Header(device, sfreq, columns, "EEG", device, sender=name, serial=name)

    def start(self) -> None:
        assert self._cortex
        with _explained():
            self._token = activate(self._cortex, self._account, self._token, self._session)
            quota.count_activation()
            streams = subscribe(self._cortex, self._token, self._session)
            sent = {name for name in streams["eeg"] if name not in _NOT_SENSORS}
            listed = set(self._sensors)
            if listed - sent or (sent - listed and not self._wiring):  # a Flex has spare wires
                raise UserError(
                    f"Cortex lists the electrodes {' '.join(self._sensors)}, but sends "
                    f"{' '.join(sorted(sent))}. Connect the headset again in EMOTIV Launcher."
                )
            self._decoder = Decoder(self._sensors, streams)
        quota.count_success()

    def pull(self, timeout: float) -> Rows | None:
        assert self._cortex
        decoder, deadline = self._decoder, time.monotonic() + timeout
        try:
            while not decoder.ended and (
                message := self._cortex.next(0 if decoder.rows else deadline - time.monotonic())
            ):
                decoder.add_message(message, self._name, self._session)
        except Broken as error:
            decoder.ended = str(error)
        return decoder.flush()

    def close(self) -> None:
        cortex, session, self._cortex, self._session = self._cortex, self._session, None, ""
        if cortex is None:
            return
        with contextlib.closing(cortex), contextlib.suppress(Broken, UserError, *_MALFORMED):
            if session:
                closing = {"cortexToken": self._token, "session": session, "status": "close"}
                cortex.call("updateSession", patience=1, **closing)


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except Broken as error:
        raise UserError(f"{error} Restart EMOTIV Launcher.") from error
    except _MALFORMED as error:
        raise UserError("Cortex answers in an unknown form. Update EMOTIV Launcher.") from error


class Decoder:
    """Cortex's messages as rows: the EEG, its counter and flag, then contact and battery."""

    def __init__(self, sensors: Sequence[str], streams: Mapping[str, list[Any]]) -> None:
        self._sensors, self._dev = sensors, streams.get("dev", [])
        places = {name: place for place, name in enumerate(streams["eeg"])}
        self._indices = [places[name] for name in (*sensors, *_FLAGS)]
        self._markers, self._triggers = places.get("MARKERS"), places.get("MARKER_HARDWARE")
        self._trigger = 0  # the code on the trigger line; one that is held is one marker
        self._slow = [math.nan] * (len(sensors) + 1)  # they come twice a second
        self.ended: str | None = None
        self._marks: list[tuple[int, str]] = []
        self.rows: list[list[float]] = []

    def add_message(self, message: Mapping[str, Any], headset: str | None, session: str) -> None:
        try:
            if (sample := message.get("eeg")) is not None:
                row = [float(sample[index]) for index in self._indices] + self._slow
                for marker in () if self._markers is None else sample[self._markers]:
                    text = marker.get("label") or marker.get("value")
                    self._marks.append((len(self.rows), str(text)))
                trigger = 0 if self._triggers is None else int(sample[self._triggers] or 0)
                if trigger not in (0, self._trigger):
                    self._marks.append((len(self.rows), str(trigger)))
                self._trigger = trigger
                self.rows.append(row)
            elif "dev" in message:
                status: dict[str, Any] = {}
                for name, value in zip(self._dev, message["dev"], strict=True):
                    nested = isinstance(name, list)
                    status |= dict(zip(name, value, strict=True)) if nested else {name: value}
                names = [*self._sensors, "BatteryPercent"]
                self._slow = [float(status.get(name, math.nan)) for name in names]
            elif warning := message.get("warning"):
                about = warning.get("message")
                about = about if isinstance(about, dict) else {}
                ours = {"headsetId": headset, "sessionId": session}
                if all(about.get(field, value) == value for field, value in ours.items()):
                    self.ended = _ENDINGS.get(warning["code"])
        except _MALFORMED:
            self.ended = "Cortex sent a sample in an unknown form."

    def flush(self) -> Rows | None:
        rows, marks, self.rows, self._marks = self.rows, self._marks, [], []
        if rows:
            return Rows(np.array(rows), [mark for mark in marks if mark[0] < len(rows)])
        if self.ended:
            raise Broken(self.ended)
        return None


def checkup() -> Iterator[Check]:
    if not find_spec("websockets"):
        yield Check("Emotiv", False, "websockets is missing", 'pip install ".[devices]"')
    elif all(os.environ.get(name) for name in CREDENTIALS):
        yield Check("Emotiv", True, "credentials are set; EMOTIV Launcher must be running")
    else:
        yield Check("Emotiv", False, "no credentials", _SET_THEM)
