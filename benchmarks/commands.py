"""Every command and its Python twin, start-up included: `python -m benchmarks.commands [PART]...`

A twin runs in a fresh interpreter too, so its imports count. Each row is one run.
"""

import os
import subprocess
import sys
import time

import numpy as np
import psutil

from benchmarks.measure import run_parts
from rtscreen.sources.network import configure
from tests.support.processes import RTSCREEN, outlet, started, unique
from tests.support.signals import CAP, FRONTAL, eeg, stamped, write_edf, write_xdf

# (channels, Hz, seconds)
FILES = ((3, 256, 30), (19, 500, 300), (128, 1000, 300), (3, 128, 8 * 3600), (19, 256, 8 * 3600))
# (channels, Hz, samples to a chunk)
STREAMS = ((3, 256, 1), (3, 256, 1000), (128, 2000, 1), (128, 2000, 1000))
LIVE_SECONDS = 8
NETWORK = {"recipe": "depression-robust", "epochs": 1}


def _names(channels):
    return FRONTAL if channels == 3 else (*CAP, *(f"E{n}" for n in range(channels - len(CAP))))


def _signal(channels, sfreq, seconds):
    minute = eeg(min(seconds, 60), _names(channels), sfreq).astype(np.float32)
    return np.resize(minute, (seconds * sfreq, channels))


def _label(channels, sfreq, seconds):
    length = f"{seconds // 3600} h" if seconds >= 3600 else f"{seconds} s"
    return f"{channels} channels, {sfreq} Hz, {length}"


def _cost(*command, may_refuse=False):
    """Seconds on the clock, and the peak of memory."""
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        watched = psutil.Process(process.pid)
        while process.poll() is None:
            peak = max(peak, watched.memory_info().rss)
            time.sleep(0.01)
        said = process.stderr.read().decode()
        assert process.returncode == 0 or (may_refuse and "has not passed" in said), said
    return f"{time.perf_counter() - start:6.2f} s {peak / 1e6:5.0f} MB"


def _twin(call, package="rtscreen"):
    return (sys.executable, "-c", f"import {package}\n{call}")


def _row(case, arguments, call, package="rtscreen"):
    command, twin = _cost(*RTSCREEN, *arguments), _cost(*_twin(call, package))
    print(f"  {arguments[0]:<9}{case:<34} command {command}   twin {twin}", flush=True)


def fixed(folder):
    """Commands without an input to grow."""
    os.environ["RTSCREEN_STATE"] = str(folder / "state")
    print(f"  {'python -c import numpy':<43}         {_cost(*_twin('', 'numpy'))}")
    _row("", ["--help"], "")
    _row("", ["doctor"], "rtscreen.doctor()")
    _row("none on LSL", ["streams"], "rtscreen.streams()")
    _row("", ["keys", folder / "a"], f"rtscreen.keys('{folder}/b')")
    _row(
        "to its first look",
        ["monitor", "--duration", 0.01],
        "list(rtscreen.monitor(duration=0.01))",
    )
    _row("a bundle", ["inspect", "depression"], "rtscreen.inspect('depression')")
    _row("", ["compile", "--out", folder / "c"], f"rtscreen.compile(out='{folder}/d')")
    _row("", ["bench"], "rtscreen.bench()")
    _row(
        "2 s of signal",
        ["demo", "--duration", 2, "--out", folder / "e"],
        f"with rtscreen.demo(2, '{folder}/f') as session: list(session)",
    )


def files(folder):
    """An EDF file."""
    for shape in FILES:
        file = write_edf(folder / "a.edf", _signal(*shape), _names(shape[0]), shape[1])
        _row(_label(*shape), ["inspect", file], f"rtscreen.inspect('{file}')")
        _row(_label(*shape), ["screen", file], f"list(rtscreen.screen('{file}'))")


def sessions(folder):
    """A session on a file, as fast as is safe, and what is done with its folder."""
    for number, shape in enumerate(FILES[:4]):
        channels, sfreq, seconds = shape
        file, out = folder / f"{number}.xdf", folder / str(number)
        write_xdf(file, stamped(_signal(*shape), sfreq), _names(channels), sfreq)
        speed, case = (2000 if seconds > 300 else 100), _label(*shape)
        _row(
            f"{case}, {speed}x",
            ["run", "--file", file, "--speed", speed, "--out", out],
            f"with rtscreen.run(file='{file}', speed={speed}, out='{out}b') as s: list(s)",
        )
        _row(case, ["report", out], f"rtscreen.report('{out}')")
        _row(case, ["screen", out], f"list(rtscreen.screen('{out}'))")
        for kind in ("edf", "csv"):
            _row(
                f"{case}, {kind}",
                ["export", out, "--out", f"{out}a.{kind}"],
                f"rtscreen.export('{out}', out='{out}b.{kind}')",
            )


def _share(processes, work):
    """The per cent of a core that each process takes while `work` runs."""
    watched = [psutil.Process(process.pid) for process in processes]
    before, start = [sum(w.cpu_times()[:2]) for w in watched], time.perf_counter()
    work()
    elapsed = time.perf_counter() - start
    return [
        100 * (sum(w.cpu_times()[:2]) - b) / elapsed for w, b in zip(watched, before, strict=True)
    ]


def _live_row(name, case, readies, shares):
    command, twin = (f"{r:6.2f} s {s:5.1f} % " for r, s in zip(readies, shares, strict=True))
    print(f"  {name:<9}{case:<34} command {command}   twin {twin}", flush=True)


def live(folder):
    """`run` on LSL in real time: seconds until it reads, then its share of a core."""
    configure()
    for channels, sfreq, chunk in STREAMS:
        signal, readies, shares = _signal(channels, sfreq, LIVE_SECONDS), [], []
        for twin in (False, True):
            sender, start = outlet(name := unique(), _names(channels), sfreq), time.perf_counter()
            command = (*RTSCREEN, "run", "--stream", name, "--out", folder / name)
            if twin:
                command = _twin(f"list(rtscreen.run(stream='{name}', out='{folder / name}'))")

            def send(sender=sender, signal=signal, sfreq=sfreq, chunk=chunk):
                start = time.perf_counter()
                for first in range(0, len(signal), chunk):
                    time.sleep(max(0, start + first / sfreq - time.perf_counter()))
                    part = signal[first : first + chunk]
                    sender.push_chunk(part.astype(float), 1 + (first + len(part)) / sfreq)

            with started(command=command) as run:
                assert sender.wait_for_consumers(60), run.stderr.read()
                readies.append(time.perf_counter() - start)
                shares += _share([run], send)
        _live_row("run", f"{channels} channels, {sfreq} Hz, chunks of {chunk}", readies, shares)


def senders(folder):
    """Publishing in real time: seconds until the first sample is read, then the share of a core."""
    import pylsl

    configure()
    jobs = [("stream", "simulated", "simulated")]
    for number in (0, 2, 4):
        shape = FILES[number]
        file = write_edf(folder / f"{number}.edf", _signal(*shape), _names(shape[0]), shape[1])
        jobs.append(("replay", _label(*shape), file))
    for verb, case, what in jobs:
        readies, shares = [], []
        for twin in (False, True):
            name, start = unique(), time.perf_counter()
            command = (*RTSCREEN, verb, what, "--name", name)
            with started(
                command=_twin(f"rtscreen.{verb}('{what}', '{name}')") if twin else command
            ) as process:
                while not (found := pylsl.resolve_byprop("name", name, timeout=0.2)):
                    assert process.poll() is None, process.stderr.read()
                inlet = pylsl.StreamInlet(found[0])
                inlet.pull_sample()
                readies.append(time.perf_counter() - start)
                shares += _share([process], lambda: time.sleep(3))
                del inlet
        _live_row(verb, case, readies, shares)


def _offline(folder, people, verb, /, *, empty=False, **options):
    """The command and its twin each keep a cache of their own, or start an `empty` one."""
    costs = []
    for side in ("command", "twin"):
        place = folder / f"{people}-{side}"
        os.environ["RTSCREEN_CACHE"] = str(place / (unique() if empty else "cache"))
        given, named = [str(place / "cohort")], dict(options)
        if verb not in ("simulate", "challenge"):
            named["out"] = str(place / f"{verb}.rtmodel")
        if side == "command":
            flags = [f"--{k}={v[0] if isinstance(v, list) else v}" for k, v in named.items()]
            refused = verb == "validate"  # its work is the same whether or not the set-up passes
            costs.append(_cost(*RTSCREEN, verb, *given, *flags, may_refuse=refused))
        else:
            call = f"rtscreen_offline.{verb}(*{given}, **{named})"
            costs.append(_cost(*_twin(call, "rtscreen_offline")))
    case = f"{people} people, {options.get('recipe', '')}".rstrip(", ")
    print(f"  {verb:<10}{case:<33} command {costs[0]}   twin {costs[1]}", flush=True)


def _cohort(folder, people):
    _offline(folder, people, "simulate", people=people)
    _offline(folder, people, "evaluate", empty=True, recipe="covariance", target=["depression"])
    _offline(folder, people, "challenge", empty=True)
    _offline(folder, people, "validate", empty=True, model="depression", setup="ours")
    _offline(folder, people, "evaluate", **NETWORK)


def _after_evaluating(folder, people):
    _offline(folder, people, "compare", **NETWORK, against=["logistic"])
    _offline(folder, people, "ablate", **NETWORK, vary=["network.without=tfme"])
    _offline(folder, people, "explain", **NETWORK, windows=1)
    _offline(folder, people, "train", **NETWORK)


def cohorts(folder):
    """Ten simulated people, one epoch. Rows after `evaluate` of the network find its cache."""
    _cohort(folder, 10)
    _after_evaluating(folder, 10)


def large_cohorts(folder):
    """The same with more people. It runs only when named."""
    _cohort(folder, 100)
    _after_evaluating(folder, 100)
    _cohort(folder, 500)


def challenge(folder):
    """`evaluate` with and without its challenge: ten people, one epoch, empty caches."""
    _seconds(*RTSCREEN, "simulate", folder / "cohort", "--people", 10)
    skip = "import rtscreen_offline.api.evaluate as e; e.challenged = lambda done, pool: done\n"
    for recipe in ("depression-robust", "anxiety-small", "emotion"):
        call = f"rtscreen_offline.evaluate('{folder}/cohort', '{recipe}', '{folder}/out', epochs=1)"
        seconds = []
        for script in (call, f"rtscreen_offline.evaluate\n{skip}{call}"):
            os.environ["RTSCREEN_CACHE"] = str(folder / unique())
            seconds.append(_seconds(*_twin(script, "rtscreen_offline")))
        (wall, cpu), (bare_wall, bare_cpu) = seconds
        print(
            f"  {recipe:<18} {wall:5.1f} s against {bare_wall:5.1f} s: {wall / bare_wall:.2f} "
            f"times by the clock, {cpu / bare_cpu:.2f} by CPU time (at most 1.5)",
            flush=True,
        )


def _seconds(*command):
    """On the clock, and of CPU time with the workers'."""
    before = os.times()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    spent = np.subtract(os.times(), before)
    return spent[4], spent[2] + spent[3]


if __name__ == "__main__":
    on_request = [large_cohorts] if sys.argv[1:] else []
    run_parts(fixed, files, sessions, live, senders, cohorts, challenge, *on_request)
