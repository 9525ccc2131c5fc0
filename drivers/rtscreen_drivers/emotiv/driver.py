"""Emotiv EPOC X, EPOC+, Insight and Flex, through the Cortex API."""

import contextlib
import math
import os
import re
import time
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from typing import Any

import numpy as np
from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.layout.header import Column, Header, Overrides
from rtscreen.sources.devices import Check, Connection
from rtscreen_drivers.emotiv.cortex import PORT, Cortex
from rtscreen_drivers.emotiv.handshake import (
    Account,
    authorise,
    connect_headset,
    open_session,
    subscribe,
)
from rtscreen_drivers.link import Broken, Rows
from rtscreen_drivers.reconnecting import Watched

CREDENTIALS = ("EMOTIV_CLIENT_ID", "EMOTIV_CLIENT_SECRET")
_SET_THEM = f"Create a Cortex app at emotiv.com, and set {' and '.join(CREDENTIALS)}."
_NOT_SENSORS = ("COUNTER", "INTERPOLATED", "RAW_CQ", "MARKER_HARDWARE", "MARKERS")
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
        cortex = self._cortex = Cortex(self._port)
        try:
            token = authorise(cortex, self._account)
            headset = connect_headset(cortex, self._name, self._wiring)
            name = self._name = headset["id"]  # never another's, after a break
            self._token, self._session = open_session(cortex, self._account, token, name)
            self._decoder = Decoder(subscribe(cortex, self._token, self._session))
            sfreq, device = float(headset["settings"]["eegRate"]), f"Emotiv {name.split('-')[0]}"
        except Broken as error:
            raise UserError(f"{error} Restart EMOTIV Launcher.") from error
        except _MALFORMED as error:
            raise UserError("Cortex answers in an unknown form. Update EMOTIV Launcher.") from error
        return Header(device, sfreq, self._decoder.columns, "EEG", device, sender=name, serial=name)

    def pull(self, timeout: float) -> Rows | None:
        assert self._cortex
        decoder, deadline = self._decoder, time.monotonic() + timeout
        try:
            while not decoder.ended and (
                message := self._cortex.next(0 if decoder.rows else deadline - time.monotonic())
            ):
                decoder.add_message(message, self._name)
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


class Decoder:
    """Cortex's messages as rows: the EEG, its counter and flag, then contact and battery."""

    def __init__(self, streams: Mapping[str, list[Any]]) -> None:
        self._eeg, self._dev = streams["eeg"], streams.get("dev", [])
        self._sensors = [name for name in self._eeg if name not in _NOT_SENSORS]
        flags = [name for name in _NOT_SENSORS[:2] if name in self._eeg]
        self._indices = [self._eeg.index(name) for name in self._sensors + flags]
        self._markers = self._eeg.index("MARKERS") if "MARKERS" in self._eeg else None
        slow = [*(f"CQ_{name}" for name in self._sensors), "BATTERY_PERCENT"]
        self.columns = (
            *(Column(str(name), "microvolts", "EEG") for name in self._sensors),
            *(Column(name, "", "misc") for name in flags + slow),
        )
        self._slow = [math.nan] * len(slow)  # they come twice a second
        self.ended: str | None = None
        self._marks: list[tuple[int, str]] = []
        self.rows: list[list[float]] = []

    def add_message(self, message: Mapping[str, Any], headset: str | None) -> None:
        try:
            if (sample := message.get("eeg")) is not None:
                row = [float(sample[index]) for index in self._indices] + self._slow
                for marker in () if self._markers is None else sample[self._markers]:
                    text = marker.get("label") or marker.get("value")
                    self._marks.append((len(self.rows), str(text)))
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
                if not isinstance(about, dict) or about.get("headsetId", headset) == headset:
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
