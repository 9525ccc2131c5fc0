"""Attending a live session from a terminal, or without one."""

import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from rtscreen.cli.output import print_event, tell
from rtscreen.dashboard.keyboard import keyboard
from rtscreen.events import Event, Notice, Summary
from rtscreen.reporting.page import REPORT
from rtscreen.session.session import Session
from rtscreen.wording import DISCLAIMER


def attend(session: Session, *, json: bool) -> None:
    """Show the session to its end. Ctrl-C, SIGTERM and a closed terminal end it in good order."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: session.stop())
    if session.listening:
        tell(f"Monitors can attach to {session.listening}")
    try:
        if json or not sys.stdout.isatty():
            for event in session:
                print_event(event, json=json)
        else:
            _with_dashboard(session)
    finally:
        report = f", with its {REPORT}" if (session.folder / REPORT).exists() else ""
        tell(f"The session is in {session.folder}{report}")
    tell(DISCLAIMER)


def _with_dashboard(session: Session) -> None:
    kept: list[Event] = []
    command = [sys.executable, "-P", "-m", "rtscreen.dashboard", session.address]
    try:
        with subprocess.Popen(command, stdin=subprocess.PIPE) as dashboard, _keys(session):
            for event in session:
                if dashboard.poll():  # it was killed; the operator must still see what goes on
                    print_event(event, json=False)
                elif isinstance(event, Notice | Summary):
                    kept.append(event)
    finally:
        for event in kept:
            print_event(event, json=False)


@contextmanager
def _keys(session: Session) -> Iterator[None]:
    actions = {
        "m": lambda: session.mark("operator's mark"),
        "p": session.pause,
        "n": session.next_phase,
        "q": session.stop,
    }
    done = threading.Event()

    def listen() -> None:
        with keyboard() as pressed:
            while not done.is_set():
                for key in pressed(0.25):
                    actions.get(key.lower(), lambda: None)()

    thread = threading.Thread(target=listen)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
