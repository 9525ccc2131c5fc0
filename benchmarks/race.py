"""Feeds several receivers the same signal over LSL, in real time, each on a stream of its own."""

import threading
import time
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np
import psutil

from rtscreen.sources.network import configure
from tests.support.processes import outlet, started, unique

WARM_UP = 3  # windows


class Result(NamedTuple):
    p50_ms: float
    p99_ms: float
    cpu_percent: float
    megabytes: float


def race(commands, samples, names, sfreq, chunk, window):
    """`commands` maps a label to a function from a stream's name to a command line.

    Latency runs from the push that completes a window to the line that the receiver prints for
    it. The streams are out of step, so that no two receivers work at the same moment.
    """
    configure()
    with ExitStack() as stack:
        lanes = []
        for command in commands.values():
            sender = outlet(name := unique("race"), names, sfreq)
            process = stack.enter_context(started(command=list(map(str, command(name)))))
            heard = []
            threading.Thread(target=_listen, args=(process, heard), daemon=True).start()
            assert sender.wait_for_consumers(120), process.stderr.read()
            lanes.append((sender, psutil.Process(process.pid), [], heard))
        time.sleep(3)
        lead = window // chunk // len(lanes)
        start, busy = time.perf_counter(), None
        for tick in range(len(samples) // chunk + lead * len(lanes)):
            for place, (sender, _, pushed, _) in enumerate(lanes):
                moment = start + (tick + place / len(lanes)) * chunk / sfreq
                time.sleep(max(0, moment - time.perf_counter()))
                first = (tick - place * lead) * chunk
                if 0 <= first <= len(samples) - chunk:
                    if (first + chunk) % window == 0:
                        pushed.append(time.perf_counter())
                    sender.push_chunk(samples[first : first + chunk])
            if tick == WARM_UP * window // chunk:
                busy = time.perf_counter(), [sum(lane[1].cpu_times()[:2]) for lane in lanes]
        elapsed = time.perf_counter() - busy[0]
        time.sleep(0.5)
        results = {}
        for label, (_, process, pushed, heard), before in zip(
            commands, lanes, busy[1], strict=True
        ):
            assert len(heard) == len(pushed), f"{label} gave {len(heard)} of {len(pushed)} windows"
            latencies = 1e3 * np.subtract(heard, pushed)[WARM_UP:]
            cpu = 100 * (sum(process.cpu_times()[:2]) - before) / elapsed
            megabytes = process.memory_info().rss / 1e6
            results[label] = Result(*np.percentile(latencies, (50, 99)), cpu, megabytes)
        return results


def _listen(process, heard):
    heard.extend(time.perf_counter() for line in process.stdout if '"type":"window"' in line)


def print_results(results):
    for label, found in results.items():
        print(
            f"  {label:<12} p50 {found.p50_ms:6.2f} ms  p99 {found.p99_ms:6.2f} ms  "
            f"{found.cpu_percent:5.2f}% of a core  {found.megabytes:4.0f} MB"
        )
