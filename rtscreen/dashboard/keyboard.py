"""Single key presses from the terminal, without Enter and without an echo."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeAlias

# Waits up to so many seconds, and returns the keys pressed since the last call.
Keyboard: TypeAlias = Callable[[float], list[str]]

_KEY = re.compile(r"\x1b(?:\[[0-9;]*|O)[A-Za-z~]|.", re.DOTALL)
_NAMES = {"\r": "enter", "\n": "enter", "\x1b": "escape", "\x7f": "backspace", "\b": "backspace"}
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_NAMES |= {f"\x1b{mode}{code}": name for code, name in _ARROWS.items() for mode in "[O"}


@contextmanager
def keyboard() -> Iterator[Keyboard]:
    """Keys are characters, or: enter, escape, backspace, up, down, left, right.

    Ctrl-C stays a signal. Without a terminal, or once it has closed, no key ever comes.
    """
    if not (sys.stdin and sys.stdin.isatty()):
        yield _no_keys
        return
    with _terminal() as read:
        yield lambda timeout: _keys(read(timeout))


def _no_keys(timeout: float) -> list[str]:
    time.sleep(timeout)
    return []


def _keys(typed: str) -> list[str]:
    return [key for code in _KEY.findall(typed) if (key := _NAMES.get(code, code)).isprintable()]


if sys.platform == "win32":
    import msvcrt

    _SCAN_CODES = {b"H": b"\x1b[A", b"P": b"\x1b[B", b"M": b"\x1b[C", b"K": b"\x1b[D"}

    @contextmanager
    def _terminal() -> Iterator[Callable[[float], str]]:
        def read(timeout: float) -> str:
            deadline, typed = time.monotonic() + timeout, b""
            while not msvcrt.kbhit() and time.monotonic() < deadline:
                time.sleep(0.02)
            while msvcrt.kbhit():
                key = msvcrt.getch()  # with getwch, an arrow's first half cannot be told from à
                special = key in b"\0\xe0" and msvcrt.kbhit()
                typed += _SCAN_CODES.get(msvcrt.getch(), b"") if special else key
            return typed.decode("oem", "ignore")

        yield read

else:
    import select
    import termios
    import tty

    @contextmanager
    def _terminal() -> Iterator[Callable[[float], str]]:
        terminal = sys.stdin.fileno()

        def read(timeout: float) -> str:
            if not select.select([terminal], [], [], timeout)[0]:
                return ""
            with suppress(OSError):
                if typed := os.read(terminal, 1024):
                    return typed.decode(errors="ignore")
            time.sleep(timeout)  # a closed terminal is always readable
            return ""

        before = termios.tcgetattr(terminal)
        tty.setcbreak(terminal, termios.TCSANOW)
        try:
            yield read
        finally:
            with suppress(termios.error):
                termios.tcsetattr(terminal, termios.TCSANOW, before)
