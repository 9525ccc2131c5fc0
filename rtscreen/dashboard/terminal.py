"""Keeps a terminal showing a session, or a ward."""

import threading
import time
from functools import partial

from rich.console import Console, Group, RenderableType
from rich.live import Live

from rtscreen.dashboard.bed import draw
from rtscreen.dashboard.feed import Feed
from rtscreen.dashboard.keyboard import keyboard
from rtscreen.dashboard.row import line
from rtscreen.dashboard.ward import TICK, Ward
from rtscreen.dashboard.ward_table import alarms, draw_table
from rtscreen.events import Notice, Snapshot

REDRAW_EVERY = 0.5  # seconds; sooner for a key or an alarm
_STEPS = {"up": -1, "k": -1, "down": 1, "j": 1}


def show_session(address: str, stop: threading.Event, show_unvalidated: bool) -> None:
    """Draw one session, until it ends or `stop` is set."""
    ward, draw_bed = Ward(), partial(draw, keys=True, show_unvalidated=show_unvalidated)
    with Feed([address]) as feed, _screen("Waiting for the session…") as live:
        while not (feed.over or stop.is_set()):
            events = list(ward.update(feed.receive(TICK)))
            for bed in ward.beds.values():
                feed.open(bed.session)
                if any(isinstance(event, Snapshot | Notice) for event in events):
                    view = draw_bed(bed.shown(), bed.signal, *live.console.size, trends=bed.trends)
                    live.update(view, refresh=True)


def show_ward(feed: Feed, show_unvalidated: bool) -> None:
    """Draw all beds, until the feed is over or the operator quits."""
    ward, drawn = Ward(), 0.0
    view = WardView(ward, show_unvalidated)
    with keyboard() as pressed, _screen("") as live:
        while not feed.over:
            keys = pressed(TICK / 2)
            if "q" in keys:
                return
            events = list(ward.update(feed.receive(0)))
            for key in keys:
                view.press(key)
            feed.open(view.opened)
            news = keys or any(isinstance(event, Notice) for event in events)
            if news or time.monotonic() - drawn >= REDRAW_EVERY:
                live.update(view.draw(*live.console.size), refresh=True)
                drawn = time.monotonic()


class WardView:
    """Shows the table of beds, or one bed in full. A single bed is shown in full at first."""

    def __init__(self, ward: Ward, show_unvalidated: bool = False) -> None:
        self._ward, self._show_unvalidated = ward, show_unvalidated
        self._chosen: str | None = None
        self._open: bool | None = None

    @property
    def opened(self) -> str | None:
        beds = self._ward.beds
        if self._open is None:
            return next(iter(beds)) if len(beds) == 1 else None
        return self._chosen if self._open and self._chosen in beds else None

    def press(self, key: str) -> None:
        if key == "c":
            self._ward.clear()
        elif key in ("escape", "left", "backspace"):
            self._open = False
        elif beds := self._ward.ordered():
            self._open = key in ("enter", "right") or self.opened is not None
            self._chosen = beds[(self._chosen_index() + _STEPS.get(key, 0)) % len(beds)].session

    def draw(self, width: int, height: int) -> RenderableType:
        beds = self._ward.ordered()
        if self.opened is None:
            keys = "↑ ↓ choose   Enter open   c clear ended and silent beds   q quit"
            rows = draw_table(
                beds, self._chosen_index(), self._ward.notice, width, height, self._show_unvalidated
            )
            return Group(*rows, line((keys, "dim")))
        bed = self._ward.beds[self.opened]
        last = alarms(beds) or line(("↑ ↓ other beds   Esc all beds   q quit   ", "dim"), bed.name)
        draw_bed = partial(draw, trends=bed.trends, show_unvalidated=self._show_unvalidated)
        return Group(draw_bed(bed.shown(), bed.signal, width, height - 1), last)

    def _chosen_index(self) -> int:
        sessions = [bed.session for bed in self._ward.ordered()]
        return sessions.index(self._chosen) if self._chosen in sessions else 0


def _screen(text: str) -> Live:
    return Live(line(text), console=Console(), screen=True, auto_refresh=False)
