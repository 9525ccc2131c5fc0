"""Folds give the same result wherever they run, and are not run twice."""

import json
import os
import platform
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from subprocess import DEVNULL

import numpy as np
import pytest
import torch
from distributed import Client

from rtscreen.errors import UserError
from rtscreen_offline import evaluate
from rtscreen_offline.crossval import fold_jobs as folds
from rtscreen_offline.disk_cache import file_digest
from rtscreen_offline.parallel import dask, jobs
from rtscreen_offline.recipes.grid import changed
from tests.support.cached import quick
from tests.support.cohorts import planted_cohort
from tests.support.processes import started, wait_until
from tests.support.signals import eeg, write_edf


@pytest.fixture
def cohort(tmp_path, monkeypatch):
    monkeypatch.setenv("RTSCREEN_CACHE", str(tmp_path / "cache"))
    return planted_cohort(tmp_path, seconds=12)


@pytest.fixture
def fits(monkeypatch):
    """Grows by one with each network that this process fits."""
    made, fit = [], folds.fit
    monkeypatch.setattr(folds, "fit", lambda *a, **k: made.append(a) or fit(*a, **k))
    return made


def scores(evaluation):
    return np.vstack([row.scores.settled for row in evaluation.tested])


def forget_folds(cohort):
    for file in (cohort.parent / "cache" / "folds").iterdir():
        file.unlink()


def test_an_interrupted_run_resumes_at_its_unfinished_folds(cohort, fits, monkeypatch):
    def interrupt():
        if len(fits) == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folds, "tick", interrupt)
        evaluate(cohort, quick(), workers=1)
    resumed = evaluate(cohort, quick(), workers=1)
    assert len(fits) == 3 + 3
    forget_folds(cohort)
    np.testing.assert_array_equal(scores(resumed), scores(evaluate(cohort, quick(), workers=1)))


def test_a_changed_file_label_or_setting_never_meets_a_stale_fold(cohort, fits):
    def refits(recipe, **options):
        fits.clear()
        evaluate(cohort, recipe, workers=1, **options)
        return len(fits)

    recipe = quick(epochs=1)
    assert [refits(recipe), refits(recipe), refits(recipe, seeds=2)] == [5, 0, 5]
    for change in ({"fitting.mixup": 0.1}, {"network.dropout": 0.1}, {"zero_phase": True}):
        assert refits(changed(recipe, change)) == 5
    before = (file := cohort.parent / "p0.edf").stat()
    write_edf(file, eeg(12, seed=99))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert refits(recipe) == 5
    cohort.write_text(cohort.read_text().replace("P0,0", "P0,1").replace("P1,1", "P1,0"))
    assert refits(recipe) == 5


def test_a_script_without_a_main_guard_runs_folds_in_processes(cohort):
    (script := cohort.parent / "script.py").write_text(
        "import json, rtscreen_offline\n"
        f"done = rtscreen_offline.evaluate({str(cohort)!r}, 'depression', epochs=2, workers=2)\n"
        "print(json.dumps([row.scores.settled.tolist() for row in done.tested]))"
    )
    with started(script, command=(sys.executable,)) as process:
        printed, errors = process.communicate()
    assert process.returncode == 0, errors
    forget_folds(cohort)
    here = evaluate(cohort, "depression", epochs=2, workers=1)
    np.testing.assert_array_equal(np.vstack(json.loads(printed)), scores(here))


def test_the_bar_moves_with_each_epoch(cohort, monkeypatch):
    shown = []

    @contextmanager
    def bar(what, total):
        yield lambda done: shown.append(done / total)

    monkeypatch.setattr(jobs, "bar", bar)
    evaluate(cohort, quick(epochs=2), workers=1)
    assert sorted(set(shown)) == pytest.approx(np.arange(1, 11) / 10)


def test_a_cluster_that_loses_a_worker_gives_the_local_result(cohort, tmp_path):
    recipe = quick(epochs=8)
    with ExitStack() as stack:

        def start(kind, *arguments, **variables):
            command = (sys.executable, "-m", f"distributed.cli.dask_{kind}")
            shared = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
            options = {"stdout": DEVNULL, "stderr": DEVNULL, "env": os.environ | variables}
            return stack.enter_context(started(*arguments, *shared, command=command, **options))

        start("scheduler", "--port", 0, "--scheduler-file", file := tmp_path / "scheduler.json")
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        # Each has a cache of its own, as on another machine, and threads that would share a seed.
        options = (
            "--no-nanny",
            "--nthreads",
            2,
            "--memory-limit",
            0,
            "--local-directory",
            tmp_path,
        )
        workers = {
            name: start(
                "worker", address, *options, "--name", name, RTSCREEN_CACHE=str(tmp_path / name)
            )
            for name in ("a", "b")
        }
        client = stack.enter_context(Client(address, set_as_default=False))
        client.wait_for_workers(2)

        def training():
            steps = (events for topic, events in client.get_events().items() if "rtscreen" in topic)
            busy = [name for name, tasks in client.processing().items() if tasks]
            return any(steps) and busy and client.scheduler_info()["workers"][busy[0]]["name"]

        with ThreadPoolExecutor() as thread:
            running = thread.submit(evaluate, cohort, recipe, scheduler=address)
            busy = wait_until(lambda: running.result() if running.done() else training(), 200)
            workers[busy].kill()
            remote = running.result()
        wait_until(lambda: len(client.nthreads()) == 1)
    forget_folds(cohort)
    np.testing.assert_array_equal(scores(remote), scores(evaluate(cohort, recipe, workers=1)))


def test_an_address_that_is_none_is_refused(cohort):
    with pytest.raises(UserError, match="no Dask scheduler answers"):
        evaluate(cohort, quick(), scheduler="nonsense://127.0.0.1")


def test_a_killed_worker_is_explained():
    def die():
        os.kill(os.getpid(), signal.SIGTERM)

    with pytest.raises(UserError, match="a worker was killed"):
        jobs.run_jobs([die, die], "Folds", pool=jobs.Pool(2, torch=False))


def test_a_job_leaves_torchs_threads_and_random_state_as_they_were():
    def job():
        torch.manual_seed(1)
        return torch.get_num_threads()

    threads, state = torch.get_num_threads(), torch.manual_seed(7).get_state()
    torch.set_num_threads(3)
    try:
        assert (jobs.run_jobs([job], "Fit"), torch.get_num_threads()) == ([1], 3)
    finally:
        torch.set_num_threads(threads)
    assert torch.equal(torch.get_rng_state(), state)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc's allocator is tuned")
def test_freed_memory_is_kept_only_while_a_job_runs():
    def resident_megabytes():
        return (
            int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6
        )

    def kept_of_200_megabytes():
        before = resident_megabytes()
        np.ones(25_000_000)
        return resident_megabytes() - before

    jobs.run_jobs([int], "Fit")  # gives back what earlier tests freed
    assert jobs.run_jobs([kept_of_200_megabytes], "Fit")[0] > 100
    assert kept_of_200_megabytes() < 100


def test_a_cluster_worker_asks_again_for_a_damaged_feature_file(tmp_path, monkeypatch):
    monkeypatch.setenv("RTSCREEN_CACHE", str(tmp_path))
    (original := tmp_path / "original").write_bytes(b"features")
    files = {"a.f32": file_digest(original)}
    assert dask._absent(files) == files
    for content, lacking in ((b"feat", files), (b"feAtures", files), (b"features", {})):
        dask._keep("a.f32", content)
        assert dask._absent(files) == lacking


WITHOUT_TORCH = """
import sys
from rtscreen_offline.cohorts import load_cohort
from rtscreen_offline.crossval.fold_jobs import FoldJob, run_folds
from rtscreen_offline.crossval.protocols import grouped
from rtscreen_offline.datasets.dataset import prepare
from rtscreen_offline.parallel.jobs import Pool
from rtscreen_offline.api.variants import chosen_recipe

recipe = chosen_recipe("depression", "logistic", None)
dataset = prepare(load_cohort(sys.argv[1], ("depression",)), recipe)
folds = grouped(dataset.recordings, 0)
jobs = [FoldJob(dataset.recipe, fold, 0) for fold in folds]
print(len(run_folds(jobs, Pool(1))), "torch" in sys.modules)
"""


def test_a_classical_model_is_cross_validated_without_torch(cohort):
    with started("-c", WITHOUT_TORCH, cohort, command=(sys.executable,)) as process:
        printed, errors = process.communicate()
    assert printed.split() == ["5", "False"], errors
