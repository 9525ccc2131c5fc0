"""The dashboard of `run`. It ends when its parent closes the pipe, or dies."""

import signal
import sys
import threading

from rtscreen.dashboard.terminal import show_session


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    stop = threading.Event()

    def await_parent() -> None:
        open(0, "rb", buffering=0).read()  # noqa: SIM115 (sys.stdin's lock would block the exit)
        stop.set()

    threading.Thread(target=await_parent, daemon=True).start()
    show_session(sys.argv[1], stop, "--show-unvalidated" in sys.argv)


if __name__ == "__main__":
    main()
