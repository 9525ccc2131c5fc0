"""`screen FOLDER --out` against a script of MNE and specparam, each as a whole command.

RTSCREEN_DATA=... python -m benchmarks.table    (Linux; by CPU time, workers and imports included)
"""

import os
import resource
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measure import quietly

LIBRARIES = """
import sys, pathlib, mne, pandas, threadpoolctl
from benchmarks.measures import with_libraries
mne.set_log_level("ERROR")
threadpoolctl.threadpool_limits(1)
files = sorted(pathlib.Path(sys.argv[1]).glob("*.edf"))
pandas.DataFrame(map(with_libraries, files), files).to_csv(sys.argv[2])
"""


def timed(*command: object) -> tuple[float, float]:
    """Return the seconds of CPU, and of the clock."""
    cpu, clock = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    quietly(sys.executable, *command)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - cpu, time.perf_counter() - clock


def main() -> None:
    cohort, cores = Path(os.environ["RTSCREEN_DATA"]) / "mumtaz2016", os.sched_getaffinity(0)
    screen = "-m", "rtscreen", "screen", cohort, "--model", "none", "--out"
    with tempfile.TemporaryDirectory() as folder:
        everywhere = timed(*screen, Path(folder, "all.csv"))
        os.sched_setaffinity(0, {min(cores)})
        theirs = timed("-c", LIBRARIES, cohort, Path(folder, "theirs.csv"))
        ours = timed(*screen, Path(folder, "one.csv"))
    for name, (cpu, clock) in {
        "MNE and specparam, one core": theirs,
        "rtscreen, one core": ours,
        f"rtscreen, {len(cores)} cores": everywhere,
    }.items():
        print(f"{name}: {cpu:.1f} s of CPU, {clock:.1f} s by the clock")
    print(f"On one core: {theirs[0] / ours[0]:.1f} times faster")


if __name__ == "__main__":
    main()
