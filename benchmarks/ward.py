"""A ward on one computer: `python -m benchmarks.ward [PART]...`

Each bed is a real `rtscreen run` with the shipped model, on its own LSL stream of 3 channels at
256 Hz in chunks of 8. The sender and a monitor share the computer with them.
"""

import os
import subprocess
import threading
import time
from contextlib import ExitStack

import numpy as np
import psutil

from benchmarks.measure import length, run_parts
from rtscreen.events import Summary, Window, decode
from rtscreen.sources.network import PORTS, configure
from tests.support.processes import outlet, started, unique
from tests.support.signals import eeg, of, write_edf

SFREQ, CHUNK, WINDOW = 256, 8, 512
LIMIT_MS = 50


class Bed:
    def __init__(self, stack, folder, name, sender):
        self.sender, self.heard = sender, []
        options = ("--json", "--give-up", 900, "--out", folder / name)
        self.run = stack.enter_context(started("run", "--stream", name, *options))
        threading.Thread(target=self._listen, daemon=True).start()
        self.sent = 0

    def _listen(self):
        for line in self.run.stdout:
            if line.startswith('{"type":"window"'):
                self.heard.append((time.perf_counter(), decode(line)))


def _admit(beds, count, stack, folder):
    # All senders first: a bed that waits for signal searches LSL, and that borrows its ports.
    names = [unique("bed") for _ in range(count - len(beds))]
    senders = [(name, outlet(name)) for name in names]
    for first in range(0, len(senders), 4):
        beds += [Bed(stack, folder, *sender) for sender in senders[first : first + 4]]
        for bed in beds:
            assert bed.sender.wait_for_consumers(300), bed.run.stderr.read()


def _round(beds, seconds, *, in_step=False):
    """Send so many seconds to each bed. Returns whether the ward held."""
    signal, period = eeg(seconds), CHUNK / SFREQ
    delays = (
        np.random.default_rng(0).uniform(0, 0 if in_step else WINDOW / SFREQ, len(beds)).tolist()
    )
    pushes = sorted(
        (delay + first / SFREQ, number, first)
        for number, delay in enumerate(delays)
        for first in range(0, len(signal), CHUNK)
    )
    processes = [psutil.Process(bed.run.pid) for bed in beds]
    for bed in beds:
        bed.heard.clear()
    busy = sum(sum(process.cpu_times()[:2]) for process in processes)
    start = time.perf_counter()
    for moment, number, first in pushes:
        if (wait := start + moment - time.perf_counter()) > 0:
            time.sleep(wait)
        bed = beds[number]
        bed.sent += CHUNK  # the stamps run on from round to round, so there is no gap
        bed.sender.push_chunk(signal[first : first + CHUNK], 1 + bed.sent / SFREQ)
    cpu = (sum(sum(process.cpu_times()[:2]) for process in processes) - busy) / seconds
    time.sleep(1)
    # From when the window's last chunk was due, so that a late sender counts against us.
    latencies = [
        1e3 * (at - start - delay - (number + 1) * WINDOW / SFREQ + period)
        for bed, delay in zip(beds, delays, strict=True)
        for number, (at, _) in enumerate(bed.heard)
    ]
    due = len(beds) * len(signal) // WINDOW
    scored = sum(window.usable for bed in beds for _, window in bed.heard)
    p50, p99 = np.percentile(latencies, (50, 99))
    megabytes = np.mean([process.memory_full_info().pss for process in processes]) / 1e6
    print(
        f"  {len(beds)} beds{' in step' * in_step}: {due - len(latencies)} of {due} windows missed "
        f"({scored} scored), p50 {p50:.1f} ms, p99 {p99:.1f} ms, "
        f"{100 * cpu / len(beds):.2f}% of a core and {megabytes:.0f} MB to a bed",
        flush=True,
    )
    return len(latencies) == due and p99 < LIMIT_MS


def _ward(stack, folder):
    configure()
    os.environ["RTSCREEN_STATE"] = str(folder / "state")
    stack.enter_context(started("monitor", stdout=subprocess.DEVNULL))
    return []


def beds(folder):
    """32 beds, with windows that end at random moments, then all at the same one."""
    with ExitStack() as stack:
        _admit(ward := _ward(stack, folder), 32, stack, folder)
        _round(ward, length(30))
        _round(ward, 12, in_step=True)


def full(folder):
    """96 beds, or as many as BEDS says."""
    with ExitStack() as stack:
        _admit(ward := _ward(stack, folder), int(os.environ.get("BEDS", 96)), stack, folder)
        _round(ward, length(30))


def most(folder):
    """More beds, until a window is missed, p99 passes 50 ms, or memory or ports run out."""
    with ExitStack() as stack:
        ward = _ward(stack, folder)
        for count in range(48, PORTS + 1, 16):
            if psutil.virtual_memory().available < (count - len(ward)) * 130e6 + 3e9:
                print(f"  no memory for {count} beds")
                break
            try:
                _admit(ward, count, stack, folder)
            except RuntimeError:  # pylsl's word for an outlet without a port
                print(f"  no LSL ports for {count} senders")
                break
            if not _round(ward, length(14)):
                break


def night(folder):
    """Eight hours at 400 times real time, over LSL and watched: memory by the hour."""
    file, name = write_edf(folder / "night.edf", eeg(8 * 3600, blinks=True)), unique()
    with ExitStack() as stack:
        _ward(stack, folder)
        stack.enter_context(
            started("replay", file, "--name", name, "--speed", 400)
        ).stderr.readline()
        run = stack.enter_context(started("run", "--stream", name, "--json", "--out", folder / "s"))
        sizes, events = [], []
        for event in map(decode, run.stdout):
            events.append(event)
            if isinstance(event, Window) and event.index % 1800 == 1790:
                sizes.append(psutil.Process(run.pid).memory_info().rss / 1e6)
    (summary,) = of(Summary, events)
    print(f"  {summary.windows} of {4 * 3600} windows; MB:", *(f"{size:.1f}" for size in sizes))


if __name__ == "__main__":
    run_parts(beds, full, most, night)
