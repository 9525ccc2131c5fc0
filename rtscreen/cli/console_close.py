"""Windows' counterpart of SIGHUP: the console is closed, or the user logs off."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _CLOSE, _LOG_OFF, _SHUT_DOWN = 2, 5, 6
    _Handler = ctypes.WINFUNCTYPE(wintypes.BOOL, wintypes.DWORD)

    @contextmanager
    def on_console_close(end: Callable[[], None]) -> Iterator[None]:
        """Call `end`, and keep the process alive for the rest of the block.

        Windows kills it when the handler returns, or after about five seconds.
        """
        finished = threading.Event()

        def handle(event: int) -> bool:
            if event not in (_CLOSE, _LOG_OFF, _SHUT_DOWN):
                return False  # Ctrl-C and Ctrl-Break go on to Python's signal handlers
            end()
            return finished.wait()

        handler = _Handler(handle)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, True)
        try:
            yield
        finally:
            finished.set()
            ctypes.windll.kernel32.SetConsoleCtrlHandler(handler, False)

else:

    @contextmanager
    def on_console_close(end: Callable[[], None]) -> Iterator[None]:
        yield
