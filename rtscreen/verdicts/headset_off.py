"""Finds the times when the headset was off. After one, another person may be wearing it."""

from rtscreen.stages.graph import SignalWindow
from rtscreen.stages.timeline import Contiguous

DEAD = ("flat", "railed", "no contact")
SILENT_SECONDS = 5.0  # without samples, or with most electrodes flat, railed or out of contact
SPOILT_SECONDS = 10.0  # like that, or with most electrodes over the gate's amplitude limit


class HeadsetOff:
    def __init__(self, window_seconds: float) -> None:
        self._window = window_seconds
        self._silent = self._spoilt = 0.0  # seconds, since the last window that was worn
        self.put_on: list[float] = []  # when it was worn again, after each time off

    def gaps(self, stretch: Contiguous) -> None:
        lost = sum(gap.seconds for gap in stretch.breaks if gap.cause == "lost")
        self._silent, self._spoilt = self._silent + lost, self._spoilt + lost

    def window(self, window: SignalWindow) -> None:
        half = len(window.signal) / 2
        faults = [fault for fault in window.faults.values() if fault in (*DEAD, "amplitude")]
        if len(faults) > half:
            self._spoilt += self._window
            dead = sum(fault in DEAD for fault in faults)
            self._silent += self._window * (dead > half)
            return
        # One long window with a movement in it does not mean that the headset was off.
        if self._silent >= SILENT_SECONDS or self._spoilt >= max(SPOILT_SECONDS, 2 * self._window):
            self.put_on.append(window.start)
        self._silent = self._spoilt = 0.0
