"""Attending a live session from a terminal, or without one."""

import signal
import subprocess
import sys

from rtscreen.cli.output import print_event, tell
from rtscreen.dashboard.lines import DISCLAIMER
from rtscreen.events import Event, Notice, Summary
from rtscreen.session.session import Session


def attend(session: Session, *, json: bool) -> None:
    """Show the session to its end. Ctrl-C, SIGTERM and a closed terminal end it in good order."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: session.stop())
    try:
        if json or not sys.stdout.isatty():
            for event in session:
                print_event(event, json=json)
        else:
            _with_dashboard(session)
    finally:
        tell(f"The session is in {session.folder}")
    tell(DISCLAIMER)


def _with_dashboard(session: Session) -> None:
    kept: list[Event] = []
    command = [sys.executable, "-P", "-m", "rtscreen.dashboard", session.address]
    try:
        with subprocess.Popen(command, stdin=subprocess.PIPE):
            kept.extend(event for event in session if isinstance(event, Notice | Summary))
    finally:
        for event in kept:
            print_event(event, json=False)
