"""What the benchmarks share."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path


def length(seconds: int) -> int:
    """The seconds of a benchmark that runs in real time. BENCH_SECONDS sets another length."""
    return int(os.environ.get("BENCH_SECONDS", seconds))


def medians(jobs: Sequence[Callable[[], object]], rounds: int) -> list[float]:
    """The median seconds of each job. They take turns, so that they meet the same machine."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, record in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            record.append(time.perf_counter() - start)
    return [statistics.median(record) for record in times]


def quietly(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def peak_megabytes(*command: object) -> float:
    """The peak resident memory of a command, on Linux. It is read from the command's own books."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        peak = 0
        while process.poll() is None:
            with Path(f"/proc/{process.pid}/status").open() as status:
                sizes = [int(line.split()[1]) for line in status if line.startswith("VmHWM")]
            peak = max([peak, *sizes])
            time.sleep(0.02)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return peak * 1024 / 1e6


def run_parts(*parts: Callable[[Path], None]) -> None:
    """Run the parts that the command line names, or all, each with a scratch folder."""
    for part in parts:
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            print(f"{part.__name__}: {part.__doc__}", flush=True)
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))
