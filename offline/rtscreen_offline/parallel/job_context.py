"""What a process does around each job, here or on a cluster."""

import ctypes
import platform
import threading
from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

import torch
from threadpoolctl import threadpool_limits

T = TypeVar("T")

_ALONE = threading.Lock()  # torch has one random generator to a process
_LISTENER: ContextVar[Callable[[], object]] = ContextVar("listener", default=lambda: None)
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4


def tick() -> None:
    """Called within a job, after each of its steps, to move the progress bar."""
    _LISTENER.get()()


def perform(job: Callable[[], T], number: int, listener: Callable[[], object]) -> T:
    """On one thread, so that a seed gives the same result on any number of cores."""
    if platform.libc_ver()[0] == "glibc":
        # Unless it keeps freed memory, each batch faults its pages in anew: over twice the time.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)
        mallopt(_M_MMAP_MAX, 0)
    with _ALONE, threadpool_limits(1):
        threads, token = torch.get_num_threads(), _LISTENER.set(listener)
        torch.set_num_threads(1)
        if torch.cuda.is_available():
            torch.cuda.set_device(number % torch.cuda.device_count())
        try:
            return job()
        finally:
            torch.set_num_threads(threads)
            _LISTENER.reset(token)
