"""Works through items on all cores. A worker that dies costs only the item that it held."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from itertools import islice
from typing import Any, TypeVar

from joblib.externals import loky  # unlike multiprocessing, it does not rerun the user's script

T = TypeVar("T")
R = TypeVar("R")


def in_processes(work: Callable[[T], R], items: Sequence[T]) -> Iterator[tuple[T, R | None]]:
    """Yield each item with its result as it ends, or with None if its process died."""
    waiting = iter(items)
    running: dict[Future[R], tuple[T, Any]] = {}
    workers = []

    def start(item: T, worker: Any = None) -> None:
        if worker is None:  # a pool to each process, since one death breaks a whole pool
            workers.append(worker := loky.ProcessPoolExecutor(1, env={"OPENBLAS_NUM_THREADS": "1"}))
        running[worker.submit(work, item)] = item, worker

    try:
        for item in islice(waiting, loky.cpu_count()):
            start(item)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                item, worker = running.pop(future)
                died = isinstance(future.exception(), BrokenExecutor)
                for following in islice(waiting, 1):
                    start(following, None if died else worker)
                yield item, None if died else future.result()
    finally:
        for worker in workers:
            worker.shutdown(kill_workers=bool(running))
