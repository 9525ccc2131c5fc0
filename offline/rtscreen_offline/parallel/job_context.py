"""Prepares a process for one job, here or on a cluster, and puts it back afterwards."""

import ctypes
import platform
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from threadpoolctl import threadpool_limits

from rtscreen_offline.importing import many_imports

T = TypeVar("T")

_ALONE = threading.Lock()  # thread limits and torch's random generator belong to the process
_LISTENER: ContextVar[Callable[[], object]] = ContextVar("listener", default=lambda: None)
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_MMAP_MAX = -1, -3, -4


def tick() -> None:
    """A job calls this after each of its steps, to move the progress bar."""
    _LISTENER.get()()


@cache
@many_imports()
def gpu_count() -> int:
    import torch

    return torch.cuda.device_count()


@many_imports()
def load_torch_for_cpu() -> bool:
    """Loads all that a fit needs of torch. False with a GPU, whose driver cannot survive a fork."""
    import torch

    if gpu_count() or torch.accelerator.is_available():
        return False
    torch.optim.SGD([torch.zeros(1)])  # the first optimiser imports torch's compiler
    return True


def perform(
    job: Callable[[], T], number: int, listener: Callable[[], object], *, torch: bool = True
) -> T:
    """Runs a job on one thread, so that a seed gives the same result on any number of cores."""
    torch_state = _borrowed_torch(number) if torch else nullcontext()
    with _ALONE, _keeping_freed_memory(), torch_state, threadpool_limits(1):
        token = _LISTENER.set(listener)
        try:
            return job()
        finally:
            _LISTENER.reset(token)


@contextmanager
def _borrowed_torch(number: int) -> Iterator[None]:
    """Gives the job one thread and a GPU, then restores torch's threads, GPU and random state."""
    import torch

    threads, gpus = torch.get_num_threads(), gpu_count()
    with torch.cuda.device(number % gpus if gpus else -1), torch.random.fork_rng(range(gpus)):
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


@contextmanager
def _keeping_freed_memory() -> Iterator[None]:
    """Stops glibc from giving memory back between batches, which would each fault it in anew."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
    libc.mallopt(_M_MMAP_MAX, 0)
    try:
        yield
    finally:
        # The settings cannot be read. These are glibc's own, once large arrays have been freed.
        libc.mallopt(_M_MMAP_MAX, 2**16)
        libc.mallopt(_M_MMAP_THRESHOLD, 2**25)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**26)
        libc.malloc_trim(0)
