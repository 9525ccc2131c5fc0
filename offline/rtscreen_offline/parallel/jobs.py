"""Runs independent jobs: one to a core, two to a GPU, or on a Dask cluster."""

import math
import mmap
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config

from rtscreen.errors import UserError
from rtscreen_offline.forks import can_fork, forked
from rtscreen_offline.parallel.job_context import gpu_count, load_torch_for_cpu, perform
from rtscreen_offline.progress import bar

T = TypeVar("T")


class Pool(NamedTuple):
    """Where jobs run."""

    workers: int | None = None  # processes of this machine; 1 is this very process
    scheduler: str | None = None  # a Dask scheduler's address
    torch: bool = True  # whether the jobs use torch; if not, no process imports it
    small: bool = False  # whether a job is likely to end sooner than a new process would start


LOCAL = Pool()
START_SECONDS = 4.0  # about what a new process takes to load torch
KILLED = (
    "a worker was killed, most likely for want of memory. Run the command again with "
    "fewer --workers: it resumes at the unfinished folds."
)


def run_jobs(
    jobs: Sequence[Callable[[], T]], what: str, steps: int = 1, pool: Pool = LOCAL
) -> list[T]:
    """Returns the jobs' results, in order. Each job may call `tick` up to `steps` times."""
    results = dict(finishing(jobs, what, steps, pool))
    return [results[number] for number in range(len(jobs))]


def finishing(
    jobs: Sequence[Callable[[], T]], what: str, steps: int, pool: Pool
) -> Iterator[tuple[int, T]]:
    """Yields the number and the result of each job, as soon as it ends."""
    if not jobs:
        return
    done = [0] * len(jobs)
    with bar(what, steps * len(jobs)) as show:

        def on_step(number: int, count: int = 1) -> None:
            done[number] = min(steps, done[number] + count)
            show(sum(done))

        if pool.scheduler:
            from rtscreen_offline.parallel.dask import on_cluster

            results = on_cluster(jobs, pool.scheduler, on_step, torch=pool.torch)
        elif (workers := pool.workers or _workers(len(jobs), pool)) > 1:
            sized = pool._replace(workers=min(workers, len(jobs)))
            if can_fork() and (not pool.torch or load_torch_for_cpu()):
                results = _in_forks(jobs, sized, on_step)
            elif pool.small and not pool.workers and (not pool.torch or load_torch_for_cpu()):
                results = _here_while_quick(jobs, sized, on_step)
            else:
                results = _in_processes(jobs, sized, on_step)
        else:
            results = (_run(job, n, partial(on_step, n), pool) for n, job in enumerate(jobs))
        for number, result in results:
            on_step(number, steps)
            yield number, result


def _run(job: Callable[[], T], number: int, step: Callable[[], None], pool: Pool) -> tuple[int, T]:
    return number, perform(job, number, step, torch=pool.torch)


def _workers(jobs: int, pool: Pool) -> int:
    cores = min(cpu_count(), (pool.torch and 2 * gpu_count()) or jobs)
    # Five folds on two cores take three rounds in two processes, and two and a half in three.
    rounds = max(1, jobs // cores)
    return min(jobs, math.ceil(jobs / rounds) if rounds < 4 and jobs % cores else cores)


def _in_forks(
    jobs: Sequence[Callable[[], T]], pool: Pool, on_step: Callable[[int], None]
) -> Iterator[tuple[int, T]]:
    """Each job counts its steps in memory that this process shares."""
    steps, seen = memoryview(mmap.mmap(-1, 8 * len(jobs))).cast("q"), [0] * len(jobs)

    def step(number: int) -> None:
        steps[number] += 1

    runs = [partial(_run, job, n, partial(step, n), pool) for n, job in enumerate(jobs)]
    try:
        with forked(runs, pool.workers or 1) as futures:
            running = set(futures)
            while running:
                ended, running = wait(running, 0.5, FIRST_COMPLETED)
                for number, count in enumerate(steps.tolist()):
                    for _ in range(seen[number], count):
                        on_step(number)
                    seen[number] = count
                for future in sorted(ended, key=lambda each: bool(each.exception())):
                    futures.remove(future)  # which would keep its result in memory
                    yield future.result()
    except BrokenExecutor as error:
        if error.__cause__:
            raise
        raise UserError(KILLED) from error


def _here_while_quick(
    jobs: Sequence[Callable[[], T]], pool: Pool, on_step: Callable[[int], None]
) -> Iterator[tuple[int, T]]:
    """Starts other processes only once the jobs prove slow enough to repay it."""
    began, shared = time.perf_counter(), 1 - 1 / (pool.workers or 1)
    for done, job in enumerate(jobs, 1):
        yield _run(job, done - 1, partial(on_step, done - 1), pool)
        left = (time.perf_counter() - began) / done * (len(jobs) - done)
        if left * shared > START_SECONDS and len(jobs) - done > 1:
            yield from _in_processes(jobs, pool, on_step, first=done)
            return


def _in_processes(
    jobs: Sequence[Callable[[], T]], pool: Pool, on_step: Callable[[int], None], first: int = 0
) -> Iterator[tuple[int, T]]:
    """Each job adds a byte to a file for each step, and a thread of this process follows them.

    They cannot share one file, since Windows does not keep appends from several processes apart.
    """
    # Unlike multiprocessing, loky does not run the user's script again in each process.
    with parallel_config("loky", inner_max_num_threads=1, idle_worker_timeout=30):
        parallel = Parallel(
            pool.workers, return_as="generator_unordered", batch_size=1, max_nbytes=None
        )
    with tempfile.TemporaryDirectory() as folder:
        seen = [0] * len(jobs)

        def follow() -> None:
            while not finished.wait(0.5):
                for file in Path(folder).iterdir():
                    number, steps = int(file.name), file.stat().st_size
                    for _ in range(seen[number], steps):
                        on_step(number)
                    seen[number] = steps

        finished, follower = threading.Event(), threading.Thread(target=follow, daemon=True)
        follower.start()
        try:
            yield from parallel(
                delayed(_run)(job, number, partial(_note, folder, number), pool)
                for number, job in enumerate(jobs[first:], first)
            )
        except BrokenExecutor as error:
            if error.__cause__:  # a job or a result could not be unpickled, and no worker died
                raise
            raise UserError(KILLED) from error
        finally:
            finished.set()
            follower.join()


def _note(folder: str, number: int) -> None:
    with Path(folder, str(number)).open("ab") as file:
        file.write(b".")
