"""Workers that are copies of this process, and so start at once, with its libraries loaded."""

import io
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from contextlib import ExitStack, contextmanager, redirect_stderr, suppress
from functools import partial
from typing import Any, TypeVar

from joblib import cpu_count

from rtscreen_offline.progress import track

T = TypeVar("T")

WORTH_SECONDS = 0.25  # of work left; less is done sooner here

_inherited: list[Callable[[], Any]] = []  # in a worker, the jobs


def can_fork() -> bool:
    """Windows cannot, and macOS's libraries do not survive it. Nor does another thread's lock."""
    alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    return sys.platform == "linux" and alone


@contextmanager
def forked(jobs: Sequence[Callable[[], T]], workers: int) -> Iterator[list[Future[T]]]:
    """Starts the jobs, in order. Leaving the block stops any that are unfinished."""
    others, futures = set(multiprocessing.active_children()), list[Future[T]]()
    with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _begin, (jobs,)) as pool:
        try:
            futures += (pool.submit(_run, number) for number in range(len(jobs)))
            yield futures
        finally:
            if not all(future.done() for future in futures):
                for worker in set(multiprocessing.active_children()) - others:
                    worker.terminate()


@contextmanager
def meanwhile(job: Callable[[], object]) -> Iterator[None]:
    """Has a spare core work silently at a job that only fills a cache, until the block ends."""
    if not can_fork() or cpu_count() == 1:
        yield
        return
    worker = multiprocessing.get_context("fork").Process(target=_silently, args=(job,))
    worker.start()
    try:
        yield
    finally:
        worker.terminate()
        worker.join()


def _silently(job: Callable[[], object]) -> None:
    _begin(())
    with redirect_stderr(io.StringIO()), suppress(Exception):
        job()


def _begin(jobs: Sequence[Callable[[], object]]) -> None:
    _inherited[:] = jobs
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then stops us
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # which removes half-written files
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(number: int) -> Any:
    try:
        return _inherited[number]()
    except SystemExit:
        os._exit(1)  # or else the pool would hand this worker its next job


def side_by_side(jobs: Sequence[Callable[[], T]], workers: int | None) -> list[T]:
    """Returns the results of short jobs. Where it cannot fork, this process does them in turn."""
    workers = min(workers or cpu_count(), len(jobs))
    if workers < 2 or not can_fork():
        return [job() for job in jobs]
    with forked(jobs, workers) as futures:
        return [future.result() for future in futures]


def cached_ahead(
    items: Sequence[T],
    cache: Callable[[T], object],
    file: Callable[[T], Hashable],
    what: str,
    workers: int | None,
) -> Iterator[T]:
    """Yields the items under a progress bar. If the loop is slow, workers `cache` each beforehand.

    The loop must do the same work itself: it finds the result on disk, or else meets the error.
    The items of one `file` go to one worker.
    """
    workers = workers or cpu_count()
    ahead: dict[Hashable, Future[None]] = {}
    seconds: list[float] = []
    with ExitStack() as stack:
        for done, item in enumerate(track(items, what, len(items))):
            # The first item also pays for imports, so it says little about the rest.
            left = sum(seconds[1:]) / max(1, done - 1) * (len(items) - done)
            if not ahead and left > WORTH_SECONDS and workers > 1 and can_fork():
                groups = defaultdict(list)
                for later in items[done:]:
                    groups[file(later)].append(later)
                jobs = [partial(_cache_all, cache, group) for group in groups.values()]
                futures = stack.enter_context(forked(jobs, min(workers, len(jobs))))
                ahead = dict(zip(groups, futures, strict=True))
            if ahead:
                wait([ahead[file(item)]])
            began = time.perf_counter()
            yield item
            seconds += [] if ahead else [time.perf_counter() - began]


def _cache_all(cache: Callable[[T], object], items: Sequence[T]) -> None:
    for item in items:
        with suppress(Exception):
            cache(item)
