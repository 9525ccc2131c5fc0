"""The fitting process. It takes one order on standard input, and ends if its parent does."""

import os
import pickle
import sys

from rtscreen.blas import one_blas_thread
from rtscreen.bundle.archive import write_bundle
from rtscreen.bundle.metrics import PersonalTest
from rtscreen.errors import UserError
from rtscreen.personal.fit import fit_session, warm_up
from rtscreen.session.calibration.fitter import Order


def fit(order: Order, samples: int) -> PersonalTest | str:
    """Return the test's result, or why there is none."""
    target, contrast = order.lesson
    try:
        personal = fit_session(order.folder, samples, contrast, target, order.participant)
        if personal.bundle:
            write_bundle(order.bundle, personal.bundle)
    except Exception as error:
        return str(error).rstrip(".") if isinstance(error, UserError) else repr(error)
    return personal.test


@one_blas_thread()
def main() -> None:
    answer, sys.stdout = sys.stdout.buffer, sys.stderr
    warm_up()
    if request := sys.stdin.buffer.read():
        answer.write(pickle.dumps(fit(*pickle.loads(request))))
        answer.flush()
        os._exit(0)  # the session waits for this, and unloading the libraries takes a while


if __name__ == "__main__":
    main()
