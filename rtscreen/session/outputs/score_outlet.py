"""A model's scores as an LSL stream."""

import math
from collections.abc import Iterable

from rtscreen.events import Window
from rtscreen.sources.liblsl import pylsl
from rtscreen.sources.network import configure, open_outlet
from rtscreen.sources.source_ids import own_id


class ScoreOutlet:
    """Stream `NAME-MODEL` has a sample per window, NaN if unusable, and a channel per target."""

    def __init__(self, name: str, model: str, targets: Iterable[str]) -> None:
        configure()
        name, self._targets = f"{name}-{model}", list(targets)
        info = pylsl.StreamInfo(name, "Scores", len(self._targets), 0, "float32", own_id())
        info.set_channel_labels(self._targets)
        self._outlet = open_outlet(info)

    def push(self, window: Window) -> None:
        self._outlet.push_sample([window.scores.get(name, math.nan) for name in self._targets])
