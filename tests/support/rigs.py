"""Each driver with an emulated device behind it, in one form."""

import os
from collections.abc import Callable
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rtscreen.layout.header import Overrides
from rtscreen.sources.devices import Connection
from tests.support.cortex import EPOC, Cortex
from tests.support.cyton import Cyton
from tests.support.emulation import STEP_UV, counts

LOST = 10  # samples
UNICORN_CAP = ("Fz", "C3", "Cz", "C4", "Pz", "PO7", "Oz", "PO8")
FOREHEAD = ("Fp1", "Fpz", "Fp2")


class Rig(NamedTuple):
    connection: Connection
    device: str
    names: tuple[str, ...]
    sfreq: float
    lose: Callable[[], object] | None  # None where the device has no way to show a loss
    freeze: Callable[[], object]  # until it is opened again
    overrides: Overrides = Overrides()


@contextmanager
def cyton(folder, monkeypatch):
    board = Cyton(folder / "dongle")
    try:
        yield Rig(
            Connection("cyton", str(board.port)),
            "OpenBCI Cyton",
            FOREHEAD,
            250,
            lambda: setattr(board.ticker, "to_lose", LOST),
            board.ticker.frozen.set,
        )
    finally:
        board.unplug()


@contextmanager
def cortex(folder, monkeypatch, **options):
    monkeypatch.setenv("RTSCREEN_STATE", str(folder / "state"))  # where sessions are counted
    with closing(Cortex(folder, **options)) as service:
        for name, value in service.environment.items():
            monkeypatch.setenv(name, value)
        yield service


@contextmanager
def emotiv(folder, monkeypatch):
    with cortex(folder, monkeypatch) as service:
        yield Rig(
            Connection("emotiv", service.port),
            "Emotiv EPOCX",
            EPOC,
            128,
            lambda: setattr(service.ticker, "to_lose", LOST),
            service.ticker.frozen.set,
        )


def _played(folder, width, sfreq, eeg, counter, modulus, valid=()):
    """Two seconds for BrainFlow's playback board, with a loss each second. Then it is silent."""
    numbers = np.array([n for n in range(2 * sfreq) if not 100 <= n % sfreq < 100 + LOST])
    rows = np.zeros((len(numbers), width))
    rows[:, eeg] = counts(numbers, len(eeg)) * STEP_UV
    rows[:, counter], rows[:, valid], rows[:, -2] = numbers % modulus, 1, 1.7e9 + numbers / sfreq
    np.savetxt(folder / "board.csv", rows, "%.6f", "\t")
    return str(folder / "board.csv")


@contextmanager
def unicorn(folder, monkeypatch):
    port = _played(folder, 19, 250, range(8), 15, 2**32, [16])
    yield Rig(Connection("unicorn", port), "g.tec Unicorn", UNICORN_CAP, 250, tuple, tuple)


@contextmanager
def brainflow(folder, monkeypatch):
    connection = Connection(
        "brainflow", _played(folder, 35, 512, range(1, 33), 0, 256), board="freeeeg32"
    )
    overrides = Overrides((*FOREHEAD, *"-" * 29))
    yield Rig(connection, "FreeEEG32", FOREHEAD, 512, tuple, tuple, overrides)


def ant_neuro(folder):
    """A recording of an eego amplifier, which gives volts."""
    from brainflow import BoardIds, BoardShim

    about = BoardShim.get_board_descr(BoardIds.ANT_NEURO_EE_411_BOARD)
    rows, eeg = np.zeros((400, about["num_rows"])), about["eeg_channels"]
    rows[:, eeg] = counts(range(400), len(eeg)) * STEP_UV * 1e-6
    rows[:, about["timestamp_channel"]] = 1.7e9 + np.arange(400) / about["sampling_rate"]
    np.savetxt(folder / "eego.csv", rows, "%.11f", "\t")
    return Connection("brainflow", str(folder / "eego.csv"), board="ant_neuro_ee_411")


def radio(folder, monkeypatch, serials):
    """Unicorns in the air, for as long as they are in the list `serials`. Returns those opened.

    As BrainFlow does, it takes the first unless it is given a serial number.
    """
    from brainflow import BoardShim, BrainFlowError, BrainFlowExitCodes

    file, opened = _played(folder, 19, 250, range(8), 15, 2**32, [16]), []
    make, prepare = BoardShim.__init__, BoardShim.prepare_session

    def made(board, number, parameters):
        parameters.file, parameters.master_board = file, number
        board.asked = parameters.serial_number
        make(board, -3, parameters)

    def prepared(board):
        if not (found := [serial for serial in serials if board.asked in ("", serial)]):
            raise BrainFlowError("not found", BrainFlowExitCodes.BOARD_NOT_READY_ERROR.value)
        opened.append(found[0])
        prepare(board)

    monkeypatch.setattr(BoardShim, "__init__", made)
    monkeypatch.setattr(BoardShim, "prepare_session", prepared)
    return opened


def pretend_gpype(folder, monkeypatch):
    here = Path(__file__).parent
    monkeypatch.setenv("PRETEND_GPYPE", str(folder))
    paths = (here / "pretend_gpype", here.parents[1], os.environ.get("PYTHONPATH"))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, filter(None, paths))))


def _gtec(model, sfreq, shows_loss):
    @contextmanager
    def rig(folder, monkeypatch):
        pretend_gpype(folder, monkeypatch)
        yield Rig(
            Connection(f"g{model.lower()}"),
            f"g.tec g.{model}",
            FOREHEAD,
            sfreq,
            (folder / f"lose-{LOST}").touch if shows_loss else None,
            (folder / "freeze").touch,
            Overrides(FOREHEAD),
        )

    return rig


RIGS = {
    "cyton": cyton,
    "unicorn": unicorn,
    "brainflow": brainflow,
    "emotiv": emotiv,
    "gusbamp": _gtec("USBamp", 1200, True),
    "ghiamp": _gtec("HIamp", 512, False),
    "gnautilus": _gtec("Nautilus", 250, True),
}
