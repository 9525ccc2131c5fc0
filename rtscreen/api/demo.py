"""The demonstration: a calibration on the simulated headset, whose wearer follows the plan."""

import math
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rtscreen.api.run import run
from rtscreen.layout.header import NO_OVERRIDES
from rtscreen.scoring.default_model import DEFAULT
from rtscreen.session.guided.plan import LIVE
from rtscreen.session.session import Session
from rtscreen.sources.network import configure
from rtscreen.sources.publish import publish
from rtscreen.sources.simulated import Headset

PLAN = Path(__file__).with_name("demo.toml")
HASTE = 4.0  # the blocks play so many times faster than real time
SHORTEST = 84  # seconds of signal that hold the fit check, the blocks and a few live scores
SWING = 20  # seconds in which the wearer then goes from effort to rest and back


class Wearer:
    """A simulated person, who does what the session asks."""

    def __init__(self) -> None:
        self.headset = Headset(NO_OVERRIDES, self._next_second)
        self.session: Session | None = None
        self._live_seconds = 0

    def _next_second(self) -> float:
        phase = self.session.phase if self.session else ""
        self.headset.set_speed(HASTE if phase in ("rest", "sums") else 1.0)
        if phase != LIVE.name:
            return float(phase == "sums")
        self._live_seconds += 1
        return min(1.0, max(0.0, 0.5 + math.cos(2 * math.pi * self._live_seconds / SWING)))


@contextmanager
def demo(duration: float = 106.0, out: str | Path | None = None) -> Iterator[Session]:
    """Run a session on the simulated headset, over real LSL. By default it takes under a minute.

    One that is too short for the calibration shows only the measures and the shipped model.
    """
    configure()
    name, stop, wearer = f"demo-{secrets.token_hex(2)}", threading.Event(), Wearer()
    sender = threading.Thread(target=lambda: publish(wearer.headset, name, wait=True, stop=stop))
    sender.start()
    calibrating = duration >= SHORTEST
    try:
        with run(
            stream=name,
            duration=duration,
            out=out,
            model=DEFAULT,
            calibrate=PLAN if calibrating else None,
            participant="SIMULATED-1" if calibrating else None,
            show_unvalidated=True,  # there is no person whom a score could mislead
        ) as session:
            wearer.session = session
            yield session
    finally:
        stop.set()
        sender.join()
