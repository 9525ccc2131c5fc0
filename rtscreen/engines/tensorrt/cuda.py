"""The little that an engine needs of NVIDIA's driver: a GPU, a stream and buffers."""

import ctypes
import math
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from cuda.bindings import driver

from rtscreen.engines.choice import has_driver
from rtscreen.errors import UserError
from rtscreen.values import Array


def _call(function: Callable[..., tuple[Any, ...]], *arguments: object) -> Any:
    status, *results = function(*arguments)
    if status != driver.CUresult.CUDA_SUCCESS:
        raise UserError(f"NVIDIA's driver answers {function.__name__} with {status.name}.")
    return results[0] if results else None


class Gpu:
    """The first GPU. CUDA_VISIBLE_DEVICES chooses another."""

    def __init__(self) -> None:
        if not has_driver():
            raise UserError("this machine has no NVIDIA GPU, or no driver for it.")
        _call(driver.cuInit, 0)
        device = _call(driver.cuDeviceGet, 0)
        self.name: str = _call(driver.cuDeviceGetName, 256, device).split(b"\0")[0].decode()
        # The primary context is the one that TensorRT uses. It is kept until the process ends.
        self._context = _call(driver.cuDevicePrimaryCtxRetain, device)
        self.enter()

    def enter(self) -> None:
        """Make it the calling thread's GPU: a model is loaded on one thread and run on another."""
        _call(driver.cuCtxSetCurrent, self._context)


class Stream:
    def __init__(self) -> None:
        self.handle = _call(driver.cuStreamCreate, driver.CUstream_flags.CU_STREAM_NON_BLOCKING)
        weakref.finalize(self, driver.cuStreamDestroy, self.handle)

    def wait(self) -> None:
        _call(driver.cuStreamSynchronize, self.handle)


class Buffer:
    """A float32 tensor on the GPU, with a page-locked copy on the host for quick transfers."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        count = math.prod(shape)
        self.address = _call(driver.cuMemAlloc, 4 * count)
        weakref.finalize(self, driver.cuMemFree, self.address)
        self._pinned = _call(driver.cuMemAllocHost, 4 * count)
        weakref.finalize(self, driver.cuMemFreeHost, self._pinned)
        memory = (ctypes.c_float * count).from_address(self._pinned)
        self.host: Array = np.ctypeslib.as_array(memory).reshape(shape)

    def upload(self, stream: Stream) -> None:
        _call(driver.cuMemcpyHtoDAsync, self.address, self._pinned, self.host.nbytes, stream.handle)

    def download(self, stream: Stream) -> None:
        _call(driver.cuMemcpyDtoHAsync, self._pinned, self.address, self.host.nbytes, stream.handle)
