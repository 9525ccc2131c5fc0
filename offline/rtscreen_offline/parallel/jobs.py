"""Runs independent jobs: one to a core, two to a GPU, or on a Dask cluster."""

import math
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar

import torch
from joblib import cpu_count
from joblib.externals.loky import get_reusable_executor
from joblib.externals.loky.process_executor import TerminatedWorkerError

from rtscreen.errors import UserError
from rtscreen_offline.parallel.job_context import perform
from rtscreen_offline.progress import bar

T = TypeVar("T")

Heard: TypeAlias = Callable[[int], None]  # takes the number of a job that has made a step


class Pool(NamedTuple):
    """Where jobs run."""

    workers: int | None = None  # processes of this machine; 1 is this very process
    scheduler: str | None = None  # a Dask scheduler's address


LOCAL = Pool()


def run_jobs(
    jobs: Sequence[Callable[[], T]], what: str, steps: int = 1, pool: Pool = LOCAL
) -> list[T]:
    """Each job may call `worker.tick` up to `steps` times."""
    results = dict(finishing(jobs, what, steps, pool))
    return [results[number] for number in range(len(jobs))]


def finishing(
    jobs: Sequence[Callable[[], T]], what: str, steps: int, pool: Pool
) -> Iterator[tuple[int, T]]:
    """The number and the result of each job, as soon as it ends."""
    if not jobs:
        return
    made: Counter[int] = Counter()
    with bar(what, steps * len(jobs)) as show:

        def heard(number: int, count: int = 1) -> None:
            made[number] = min(steps, made[number] + count)
            show(made.total())

        if pool.scheduler:
            from rtscreen_offline.parallel.dask import on_cluster

            results = on_cluster(jobs, pool.scheduler, heard)
        elif (workers := pool.workers or _workers(len(jobs))) > 1:
            results = _in_processes(jobs, workers, heard)
        else:
            results = ((n, perform(job, n, partial(heard, n))) for n, job in enumerate(jobs))
        for number, result in results:
            heard(number, steps)
            yield number, result


def _workers(jobs: int) -> int:
    cores = min(cpu_count(), 2 * torch.cuda.device_count() or jobs)
    # Five folds on two cores take three rounds in two processes, and two and a half in three.
    rounds = max(1, jobs // cores)
    return min(jobs, math.ceil(jobs / rounds) if rounds < 4 and jobs % cores else cores)


def _in_processes(
    jobs: Sequence[Callable[[], T]], workers: int, heard: Heard
) -> Iterator[tuple[int, T]]:
    # Unlike multiprocessing, loky does not run the user's script again in each process.
    executor = get_reusable_executor(workers, timeout=30, env={"OMP_NUM_THREADS": "1"})
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "steps").open("a+") as log:
        pending = {
            executor.submit(perform, job, number, partial(_note, log.name, number)): number
            for number, job in enumerate(jobs)
        }
        try:
            while pending:
                done, _ = wait(pending, 0.5, FIRST_COMPLETED)
                for line in log.readlines():
                    heard(int(line))
                for future in done:
                    yield pending.pop(future), future.result()
        except TerminatedWorkerError as error:
            raise UserError(
                "a worker was killed, most likely for want of memory. Run the command again with "
                "fewer --workers: it resumes at the unfinished folds."
            ) from error
        finally:
            if pending:
                executor.shutdown(kill_workers=True)


def _note(log: str, number: int) -> None:
    with Path(log).open("a") as file:
        file.write(f"{number}\n")
