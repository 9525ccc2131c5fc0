"""Runs independent jobs, one to a core."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config

from rtscreen_offline.progress import track

T = TypeVar("T")


def run_jobs(jobs: Sequence[Callable[[], T]], what: str) -> list[T]:
    # Unless glibc keeps freed memory, each batch faults its pages in anew: over twice the time.
    for variable in ("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"):
        os.environ.setdefault(variable, str(2**31 - 1))
    with parallel_config("loky", inner_max_num_threads=1):
        parallel = Parallel(max(2, min(cpu_count(), len(jobs))), return_as="generator")
        return list(track(parallel(delayed(job)() for job in jobs), what, len(jobs)))
