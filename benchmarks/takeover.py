"""The wait between a calibration's last block and the first live score.

python -m benchmarks.takeover
"""

import secrets
import threading
import time
from itertools import count
from pathlib import Path

import rtscreen
from benchmarks.measure import run_parts
from rtscreen.events import Calibrated, Prompt, Window
from rtscreen.layout.header import NO_OVERRIDES
from rtscreen.sources.network import configure
from rtscreen.sources.publish import publish
from rtscreen.sources.simulated import Headset

CAP = (
    "Fp1 Fp2 AF3 AF4 F7 F3 Fz F4 F8 FC5 FC1 FC2 FC6 T7 C3 Cz C4 T8 CP5 CP1 CP2 CP6 P7 P3 Pz P4 P8 "
    "PO3 PO4 O1 Oz O2"
)
HASTE = 20.0  # until the last seconds of the plan, which play in real time


def _sitting(folder: Path) -> tuple[float, float]:
    """Return the seconds from the last block's end to the tested model, and to its first score."""
    session, seconds = None, count()

    def effort() -> float:
        phase = session.phase if session else ""
        planned = phase in ("rest", "arithmetic")
        headset.set_speed(HASTE if planned and next(seconds) < 170 else 1.0)
        return float(phase == "arithmetic")

    headset = Headset(NO_OVERRIDES, effort, CAP.split())
    name, stop = f"takeover-{secrets.token_hex(4)}", threading.Event()
    sender = threading.Thread(target=lambda: publish(headset, name, wait=True, stop=stop))
    sender.start()
    try:
        with rtscreen.run(
            stream=name, calibrate="workload", participant="P1", out=folder
        ) as session:
            for event in session:
                now = time.perf_counter()
                if isinstance(event, Prompt):
                    ended = now
                elif isinstance(event, Calibrated):
                    assert event.passed, event.message
                    fitted = now
                elif isinstance(event, Window) and any(event.grounded.values()):
                    return fitted - ended, now - ended
    finally:
        stop.set()
        sender.join()
    raise AssertionError("no score came")


def first_score(scratch: Path) -> None:
    """The workload plan on 32 simulated electrodes at 250 Hz, over LSL, in wall time; twice."""
    configure()
    for turn in range(2):
        fitted, scored = _sitting(scratch / str(turn))
        print(f"  fitted and tested after {fitted:.2f} s, first score shown after {scored:.2f} s")


if __name__ == "__main__":
    run_parts(first_score)
