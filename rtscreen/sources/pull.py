"""Waiting inside liblsl for a number of samples, so that Python sleeps through small chunks."""

from __future__ import annotations

import ctypes

import numpy as np

from rtscreen.sources.liblsl import pylsl
from rtscreen.values import Array


def pull(inlet: pylsl.StreamInlet, timeout: float, count: int) -> tuple[Array, Array]:
    """Return `count` samples and their stamps as soon as they are there, or fewer at `timeout`.

    pylsl's `pull_chunk` drops what it has gathered if the sender dies while it waits. This returns
    them, and raises at the next call. It uses private parts of pylsl, whose version is pinned.
    """
    samples, stamps = np.empty((count, inlet.channel_count), inlet.np_dtype), np.zeros(count)
    error = ctypes.c_int()
    values = inlet.do_pull_chunk(
        inlet.obj,
        ctypes.c_void_p(samples.ctypes.data),
        ctypes.c_void_p(stamps.ctypes.data),
        ctypes.c_size_t(samples.size),
        ctypes.c_size_t(count),
        ctypes.c_double(timeout),
        ctypes.byref(error),
    )
    got = np.count_nonzero(stamps) if error.value else values // inlet.channel_count
    if not got:
        pylsl.util.handle_error(error)
    return samples[:got], stamps[:got]
