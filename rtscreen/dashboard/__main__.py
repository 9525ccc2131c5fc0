"""The dashboard of `run`. It ends when its parent closes the pipe, or dies."""

import os
import signal
import sys
import threading

from rtscreen.dashboard.terminal import show_session


def main() -> None:
    for name in ("SIGINT", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    # On Windows, loading a DLL can hang while a thread waits on standard input. So move the pipe.
    parent = os.dup(0)
    os.dup2(os.pipe()[0], 0)
    stop = threading.Event()

    def await_parent() -> None:
        os.read(parent, 1)
        stop.set()

    threading.Thread(target=await_parent, daemon=True).start()
    show_session(sys.argv[1], stop, "--show-unvalidated" in sys.argv)


if __name__ == "__main__":
    main()
