"""BrainFlow's boards: the OpenBCI Cyton, the g.tec Unicorn, and any other by its name."""

import contextlib
import os
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.layout.header import Column, Header, Overrides
from rtscreen.layout.profiles import PROFILES
from rtscreen.sources.devices import Check, Connection
from rtscreen_drivers import system_libraries
from rtscreen_drivers.brainflow_address import Identity, locate
from rtscreen_drivers.link import Broken, Rows
from rtscreen_drivers.reconnecting import Watched

CYTON, UNICORN, PLAYBACK = 0, 8, -3
FOREHEAD = ("Fp1", "Fpz", "Fp2", "-", "-", "-", "-", "-")  # on the Cyton's pins N1P to N3P
# A Cyton that finds a Daisy mounted sends its own channels and the Daisy's in turn, whichever
# board BrainFlow was asked for. These commands ask for 8 channels and for 16.
_CHANNEL_COMMANDS = {
    "CYTON_BOARD": "c",
    "CYTON_WIFI_BOARD": "c",
    "CYTON_DAISY_BOARD": "C",
    "CYTON_DAISY_WIFI_BOARD": "C",
}
POLL = 0.005  # seconds; BrainFlow has no call that waits for samples
_REMEDIES = {
    "UNABLE_TO_OPEN_PORT_ERROR": "Its port does not open: plug it in, check --port, close other "
    "programs that use it, and on Linux join the group dialout.",
    "SET_PORT_ERROR": "That is no serial port: check --port.",
    "BOARD_NOT_READY_ERROR": "It does not answer: switch it on (a Cyton to PC, its dongle to "
    "GPIO 6), charge it, and bring it nearer.",
    "INVALID_ARGUMENTS_ERROR": "Say where it is, with --port or --serial.",
    "UNSUPPORTED_BOARD_ERROR": "BrainFlow does not support it on this operating system.",
    "ANOTHER_BOARD_IS_CREATED_ERROR": "This program is using it already.",
}


def cyton(connection: Connection, overrides: Overrides) -> Watched:
    if not connection.port:
        raise UserError("give the Cyton's dongle with --port, such as /dev/ttyUSB0 or COM3.")
    overrides = replace(overrides, channels=overrides.channels or FOREHEAD)
    return Watched(Board(CYTON, connection), overrides)


def unicorn(connection: Connection, overrides: Overrides) -> Watched:
    return Watched(Board(UNICORN, connection), overrides)


def any_board(connection: Connection, overrides: Overrides) -> Watched:
    ids = {b.name.removesuffix("_BOARD").lower(): b.value for b in _library().BoardIds}
    ids = {name: number for name, number in ids.items() if number >= -1}
    wanted = (connection.board or "").lower().removesuffix("_board")
    number = ids.get(wanted.replace("-", "_"), {str(n): n for n in ids.values()}.get(wanted))
    if number is None:
        raise UserError(f"give --board as one of: {', '.join(sorted(ids))}.")
    board = Board(number, connection)
    if not overrides.channels and not (board.profile and board.profile.montage):
        raise UserError(
            f"say where the {board.electrodes} electrodes of {board.header.name} are, with "
            "--channels: a name for each in order, or - for one that is not used. BrainFlow "
            "reports the same names however a board is wired."
        )
    return Watched(board, overrides)


def _library() -> Any:
    import brainflow

    with warnings.catch_warnings(action="ignore"):  # on Python 3.11 it loads through pkg_resources
        brainflow.BoardShim.disable_board_logger()
    return brainflow


class Board:
    def __init__(self, number: int, connection: Connection) -> None:
        self._library, self._number = _library(), number
        name = self._name = self._library.BoardIds(number).name
        rows = self._library.BoardShim.get_board_descr(number)
        if not rows.get("eeg_channels"):
            raise UserError(f"{name} has no EEG channel.")
        self.profile = next((profile for profile in PROFILES if number in profile.boards), None)
        self.electrodes = len(rows["eeg_channels"])
        unit = "volts" if name.startswith("ANT_NEURO") else "microvolts"  # as the maker's SDK gives
        columns = {
            row: Column(f"Channel {position}", unit, "EEG")
            for position, row in enumerate(rows["eeg_channels"], 1)
        }
        others = {
            "Sample Index": rows.get("package_num_channel"),
            "Battery": rows.get("battery_channel"),
            "Valid": rows["other_channels"][0] if number == UNICORN else None,
        }
        columns |= {
            row: Column(label, "", "misc") for label, row in others.items() if row is not None
        }
        self._rows = list(columns)
        device = self.profile.device if self.profile else f"BrainFlow {name}"
        self._parameters = self._library.BrainFlowInputParams()
        # A file is a recording of this board, to rehearse with. Path.is_file raises on a busy COM3.
        if os.path.isfile(connection.port or ""):  # noqa: PTH113
            self._parameters.file, self._parameters.master_board = connection.port, number
            self._number, identity = PLAYBACK, Identity("rehearsal")
        else:
            identity = locate(name, connection, self._parameters)
        header = Header(
            device, float(rows["sampling_rate"]), tuple(columns.values()), "EEG", device
        )
        self.header = replace(header, sender=identity.sender, serial=identity.serial)
        self._board: Any = None

    def open(self) -> Header:
        self._board = self._library.BoardShim(self._number, self._parameters)
        try:
            self._board.prepare_session()
            self._choose_channels()
            self._board.start_stream()
        except self._library.BrainFlowError as error:
            code = self._library.BrainFlowExitCodes(error.exit_code).name
            remedy = _REMEDIES.get(code, "Switch it on, pair it or plug it in, and check --port.")
            if library := next(system_libraries.missing(self._name), None):
                remedy = f"BrainFlow lacks a library of the system. {library.remedy}"
            raise UserError(f"cannot connect to {self.header.name} ({code}). {remedy}") from error
        return self.header

    def _choose_channels(self) -> None:
        if self._number == PLAYBACK or not (command := _CHANNEL_COMMANDS.get(self._name)):
            return
        try:
            answer = self._board.config_board(command)
        except UnicodeDecodeError:  # the dongle passed on the rest of a packet
            answer = "Failure"
        if answer.startswith("Failure"):
            raise UserError(f"{self.header.name} did not confirm its channels. Bring it nearer.")
        if command == "C" and "no daisy" in answer.lower():
            raise UserError("the Cyton finds no Daisy. Seat the module, or use --device cyton.")

    def pull(self, timeout: float) -> Rows | None:
        deadline = time.monotonic() + timeout
        try:
            while time.monotonic() < deadline:
                time.sleep(POLL)
                if self._board.get_board_data_count():
                    return Rows(np.ascontiguousarray(self._board.get_board_data()[self._rows].T))
        except self._library.BrainFlowError as error:
            raise Broken(f"BrainFlow reports {error}.") from error
        return None

    def close(self) -> None:
        board, self._board = self._board, None
        if board is not None and board.is_prepared():
            with contextlib.suppress(self._library.BrainFlowError):  # it is unplugged
                board.release_session()


def checkup() -> Iterator[Check]:
    try:
        version = _library().BoardShim.get_version()
    except (ImportError, OSError) as error:
        yield Check("BrainFlow", False, f"does not load: {error}", 'pip install ".[devices]"')
        return
    yield Check("BrainFlow", True, f"{version}, for the Cyton, the Unicorn and other boards")
    for library in system_libraries.missing():
        yield Check(library.file, False, f"is missing, for {library.needed_by}", library.remedy)
    for port in sorted([*Path("/dev").glob("ttyUSB*"), *Path("/dev").glob("cu.usbserial*")]):
        allowed = os.access(port, os.R_OK | os.W_OK)
        remedy = None if allowed else "Join the group dialout, and log in again."
        yield Check(str(port), allowed, "a serial port" if allowed else "is not yours", remedy)
