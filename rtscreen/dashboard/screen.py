"""Keeps a terminal showing a session."""

import threading
import time
from collections.abc import Sequence

from rich.console import Console
from rich.live import Live

from rtscreen.dashboard.bed import draw, line
from rtscreen.dashboard.feed import monitor
from rtscreen.events import Signal, Snapshot

SILENT_AFTER = 1.6  # seconds without a snapshot


def show(addresses: Sequence[str], stop: threading.Event) -> Snapshot | None:
    """Until the session ends or `stop` is set. Returns the last snapshot."""
    snapshot, signal, heard = None, None, time.monotonic()
    console = Console()
    with Live(
        line("Waiting for the session…"), console=console, screen=True, auto_refresh=False
    ) as live:
        for event in monitor(addresses):
            if isinstance(event, Signal):
                signal = event
            elif isinstance(event, Snapshot):
                snapshot, heard = event, time.monotonic()
            if stop.is_set() or (snapshot and snapshot.state == "ended"):
                break
            silent = time.monotonic() - heard > SILENT_AFTER
            if snapshot and (event is snapshot or silent):
                snapshot.state = "no signal" if silent else snapshot.state
                live.update(draw(snapshot, signal, *console.size), refresh=True)
    return snapshot
