"""Each test is a script, since a process with other threads, such as pytest's, does not fork."""

import subprocess
import sys
import time

import psutil
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

START = """
import os, sys, threading, time
from functools import partial
from pathlib import Path
from rtscreen.atomic import atomic_path
from rtscreen.errors import UserError
from rtscreen_offline import forks
from rtscreen_offline.parallel.jobs import Pool, run_jobs
"""


def printed(script, folder):
    command = [sys.executable, "-c", START + script]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout.split("\n")[:-1]


def test_workers_are_copies_unless_another_thread_runs(tmp_path):
    script = """
sys.marked = True
def job():
    return os.getpid(), hasattr(sys, "marked")
for _ in range(2):
    results = run_jobs([job, job], "Folds", pool=Pool(2, torch=False))
    print({(pid != os.getpid(), marked) for pid, marked in results})
    threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
"""
    assert printed(script, tmp_path) == ["{(True, True)}", "{(True, False)}"]


def test_without_forks_small_jobs_stay_here_until_they_prove_slow(tmp_path):
    script = """
from rtscreen_offline.parallel import jobs
jobs.can_fork, jobs.cpu_count = lambda: False, lambda: 2
work = [lambda n=n: (n, os.getpid()) for n in range(4)]
for jobs.START_SECONDS in (1000, 0):
    results = run_jobs(work, "Folds", pool=Pool(torch=False, small=True))
    print([n for n, _ in results], [n for n, pid in results if pid == os.getpid()])
"""
    assert printed(script, tmp_path) == ["[0, 1, 2, 3] [0, 1, 2, 3]", "[0, 1, 2, 3] [0]"]


def test_a_failure_stops_the_other_jobs_and_leaves_no_half_written_file(tmp_path):
    script = """
def slow():
    with atomic_path(Path("a")):
        time.sleep(100)
def refuse():
    while not os.listdir():
        time.sleep(0.01)
    time.sleep(0.1)
    raise UserError("no")
for failing in (refuse, partial(os._exit, 9)):
    try:
        run_jobs([slow if failing is refuse else int, failing, int], "", pool=Pool(2, torch=False))
    except UserError as error:
        print(str(error)[:19], os.listdir())
"""
    assert printed(script, tmp_path) == ["no []", "a worker was killed []"]


def test_workers_end_when_their_parent_is_killed():
    job = "lambda: (print(flush=True), time.sleep(100))"
    script = f"run_jobs([{job}] * 2, '', pool=Pool(2, torch=False))"
    with subprocess.Popen([sys.executable, "-c", START + script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        workers = psutil.Process(parent.pid).children()
        parent.kill()
        began = time.monotonic()
        parent.stdout.read()  # ends once no worker holds the pipe
    assert workers
    assert time.monotonic() - began < 90


def test_a_slow_loop_finds_its_work_done_and_still_meets_the_errors(tmp_path):
    script = """
forks.WORTH_SECONDS = 0
def cache(item):
    if item == 5:
        raise UserError("five")
    if not Path(str(item)).exists():
        Path(str(item)).write_text(str(os.getpid()))
    return Path(str(item)).read_text() != str(os.getpid())
for item in forks.cached_ahead(range(6), cache, lambda item: item // 2, "Features", 2):
    try:
        print(cache(item))
    except UserError as error:
        print(error)
"""
    assert printed(script, tmp_path) == ["False", "False", "True", "True", "True", "five"]
