"""64 channels at 2 kHz, from `replay` over LSL into a recorded session: loss and CPU."""

import subprocess
import time
from pathlib import Path

import numpy as np
import psutil

from benchmarks.measure import run_parts
from tests.support.processes import RTSCREEN
from tests.support.signals import CAP, eeg, stamped, write_xdf
from tests.support.sources import microvolts

SECONDS, SFREQ = 24, 2000.0
NAMES = (*CAP, *(f"{row}{n}" for row in ("AFF", "FFC", "FCC", "CCP", "CPP") for n in range(1, 10)))


def _cpu(process: psutil.Process) -> float:
    return sum(sum(p.cpu_times()[:2]) for p in (process, *process.children(recursive=True)))


def dense(folder: Path) -> None:
    """Shares of one core, over 15 s in mid-session."""
    samples = eeg(SECONDS, NAMES, SFREQ)
    file = write_xdf(folder / "a.xdf", stamped(samples, SFREQ), NAMES, SFREQ)
    for model in ("none", "depression"):
        name, out = f"bench-{folder.name}-{model}", folder / model
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        run = ("run", "--stream", name, "--model", model, "--out", out, "--json")
        with (
            psutil.Popen([*RTSCREEN, "replay", file, "--name", name], **quiet) as sender,
            psutil.Popen([*RTSCREEN, *run], **quiet) as session,
        ):
            while not (out / "raw.xdf").exists() and session.poll() is None:
                time.sleep(0.1)
            time.sleep(4)
            before = np.array([_cpu(sender), _cpu(session)])
            time.sleep(15)
            shares = (np.array([_cpu(sender), _cpu(session)]) - before) / 15
        whole = np.array_equal(microvolts(out), samples)
        print(
            f"  {model:11} sender {shares[0]:.1%}, session {shares[1]:.1%}, every sample: {whole}"
        )


if __name__ == "__main__":
    run_parts(dense)
