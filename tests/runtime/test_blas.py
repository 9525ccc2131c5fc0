from contextlib import ExitStack

import numpy as np  # noqa: F401 (it loads BLAS)
from threadpoolctl import threadpool_info, threadpool_limits

from rtscreen.blas import one_blas_thread


def threads():
    """Those of numpy's BLAS; scipy has its own."""
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "blas"]
    return max(pools, key=lambda pool: "numpy" in pool["filepath"])["num_threads"]


def test_overlapping_limits_end_with_the_last_and_restore_the_callers():
    with threadpool_limits(2, "blas"), ExitStack() as first, ExitStack() as second:
        first.enter_context(one_blas_thread())
        second.enter_context(one_blas_thread())
        first.close()
        assert threads() == 1
        second.close()
        assert threads() == 2
