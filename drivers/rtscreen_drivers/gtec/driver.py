"""g.USBamp, g.HIamp and g.Nautilus, through a g.Pype that the user has installed."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from queue import Empty, SimpleQueue
from typing import IO

import numpy as np
from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.layout.header import Column, Header, Overrides
from rtscreen.layout.resolve import resolve
from rtscreen.sources.devices import Check, Connection
from rtscreen_drivers.gtec import gpype_bridge
from rtscreen_drivers.gtec.gpype_bridge import FAILED, FRAME, SAMPLES, STARTED
from rtscreen_drivers.link import Broken, Rows
from rtscreen_drivers.reconnecting import Watched

PYTHON = "RTSCREEN_GPYPE_PYTHON"  # where g.Pype lives in another environment
FATIGUE_CAP = tuple("Fp1 Fp2 F7 F3 Fz F4 F8 T7 Cz T8 P7 P3 P4 P8 O1 O2".split())  # noqa: SIM905
STARTING = 60.0  # seconds
_INSTALL = f"Install gpype[devices] yourself, under g.tec's licence, or set {PYTHON}."
_REMEDIES = {
    "ModuleNotFoundError": _INSTALL,
    "PermissionError": "g.Pype has no licence for this computer or amplifier: ask g.tec.",
    "GDS library not available": "Install gpype[devices], which brings gtec_gds, into g.Pype's "
    "Python, and g.tec's GDS service.",
}


def usbamp(connection: Connection, overrides: Overrides) -> Watched:
    names = overrides.channels or FATIGUE_CAP
    # The counter takes channel 16's place. Ground and reference are apart unless asked for.
    counted = len(names) < 16 or names[15:] == ("-",)
    return _open(
        "g.USBamp",
        connection,
        replace(overrides, channels=(*names, *"-" * 16)[:15] if counted else names),
        overrides.sfreq or 1200,
        "Counter" if counted else None,
        channel_count=16,
        enable_counter=counted,
        common_ground=[True] * 4,
        common_reference=[True] * 4,
        bipolar_channels=[0] * 16,  # or it keeps the derivations that the last program set
    )


def hiamp(connection: Connection, overrides: Overrides) -> Watched:
    return _open("g.HIamp", connection, overrides, overrides.sfreq or 512, None)


def nautilus(connection: Connection, overrides: Overrides) -> Watched:
    flag, sfreq = "Validation Indicator", overrides.sfreq or 250
    return _open("g.Nautilus", connection, overrides, sfreq, flag, validation_indicator=True)


def _open(
    model: str,
    connection: Connection,
    overrides: Overrides,
    sfreq: float,
    flag: str | None,
    **settings: object,
) -> Watched:
    names = overrides.channels or ("=",)
    if any("=" in name for name in names) or (model == "g.USBamp" and len(names) > 16):
        raise UserError(
            f"name the {model}'s electrodes with --channels: one for each of its inputs in order, "
            "or - for one that is not used."
        )
    columns = [Column(f"Channel {n}", "microvolts", "EEG") for n in range(1, len(names) + 1)]
    columns += [Column(flag, "", "misc")] if flag else []
    header = Header(f"g.tec {model}", sfreq, tuple(columns), "EEG", f"g.tec {model}")
    resolve(header, overrides)  # refuse before the amplifier is touched
    usual = {"serial": connection.serial, "sampling_rate": sfreq, "channel_count": len(names)}
    kept = "hardware filters" + " and bipolar derivations" * ("bipolar_channels" not in settings)
    notice = (
        f"g.Pype can neither read nor reset the {model}'s {kept}. If another program has set "
        "any, they still apply: turn them off there."
    )
    return Watched(Amplifier(header, f"G{model[2:]}", usual | settings), overrides, notice)


class Amplifier:
    def __init__(self, header: Header, kind: str, settings: Mapping[str, object]) -> None:
        """`kind` is g.Pype's class, and `settings` are its arguments."""
        self._header, self._kind, self._settings = header, kind, dict(settings)
        self._process: subprocess.Popen[bytes] | None = None
        self._ended: str | None = None
        self._serial: str | None = None  # None until it has started; empty if it states none

    def open(self) -> Header:
        job = json.dumps([self._kind, self._settings, len(self._header.columns)])
        command = [os.environ.get(PYTHON) or sys.executable, gpype_bridge.__file__, job]
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        except OSError as error:
            raise UserError(f"{PYTHON} names no Python that runs: {command[0]}.") from error
        self._frames: SimpleQueue[tuple[bytes, bytes]] = SimpleQueue()
        self._process, self._ended, self._blocks = process, None, list[bytes]()
        self._reader = threading.Thread(target=self._read, args=(process.stdout,), daemon=True)
        self._reader.start()
        self._serial, deadline = None, time.monotonic() + STARTING
        while self._serial is None and not self._ended and time.monotonic() < deadline:
            self._receive_frame(1)  # samples may overtake the news that it has started
        if self._serial is None:
            why = self._ended or "it does not start"
            remedy = next(
                (remedy for cause, remedy in _REMEDIES.items() if cause in why),
                "Switch it on, start g.tec's GDS service, and check --serial and --sfreq.",
            )
            raise UserError(f"g.Pype cannot run {self._header.name} ({why}). {remedy}")
        asked = self._settings["serial"]
        serial = self._serial or (asked if isinstance(asked, str) else None)
        self._settings["serial"] = asked or serial  # without one, g.Pype takes the first it finds
        return replace(self._header, sender=serial, serial=serial)

    def _read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while len(head := pipe.read(FRAME.size)) == FRAME.size:
                kind, size = FRAME.unpack(head)
                if kind not in (STARTED, SAMPLES, FAILED) or len(content := pipe.read(size)) < size:
                    break
                self._frames.put((kind, content))
        self._frames.put((FAILED, b"its process has ended"))

    def _receive_frame(self, timeout: float) -> bool:
        try:
            kind, content = self._frames.get(timeout=timeout)
        except Empty:
            return False
        if kind == SAMPLES:
            self._blocks.append(content)
        elif kind == STARTED:
            self._serial = content.decode(errors="replace")
        elif kind == FAILED:
            self._ended = content.decode(errors="replace")
        return True

    def pull(self, timeout: float) -> Rows | None:
        while not self._ended and self._receive_frame(0 if self._blocks else timeout):
            pass
        blocks, self._blocks = self._blocks, []
        if blocks:
            samples = np.frombuffer(bytearray().join(blocks), "<f4")
            return Rows(samples.reshape(-1, len(self._header.columns)))
        if self._ended:
            raise Broken(f"g.Pype has stopped ({self._ended}).")
        return None

    def close(self) -> None:
        process, self._process = self._process, None
        if process and process.stdin:
            process.stdin.close()
            try:
                process.wait(3)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
            self._reader.join(3)


def checkup() -> Iterator[Check]:
    if os.environ.get(PYTHON) or find_spec("gpype"):
        yield Check("g.Pype", True, f"is run by {os.environ.get(PYTHON) or sys.executable}")
    else:
        yield Check("g.Pype", False, "is not installed; g.tec's LSL apps need none", _INSTALL)
