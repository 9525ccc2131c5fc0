"""A session's events, folded into what a late joiner needs."""

from typing import Literal

from rtscreen.events import (
    Event,
    Gap,
    ModelStatus,
    Notice,
    Settled,
    Snapshot,
    Started,
    Summary,
    Window,
)

HISTORY = 150  # windows


class Status:
    def __init__(self, started: Started) -> None:
        models = {
            model.name: ModelStatus(history={target: [] for target in model.targets})
            for model in started.models
        }
        self._snapshot = Snapshot(started, "live", 0.0, 0, 0.0, models, None)

    def fold(self, event: Event) -> None:
        snapshot = self._snapshot
        match event:
            case Window():
                model = snapshot.models[event.model]
                model.latest, model.windows = event, event.index + 1
                model.clean_seconds += event.seconds * event.usable
                model.context += event.usable
                for target, scores in model.history.items():
                    scores.append(event.scores.get(target))
                    del scores[:-HISTORY]
            case Settled():
                model = snapshot.models[event.model]
                model.context = 0
                for target, settled in event.scores.items():
                    model.history[target][-len(settled) :] = settled
            case Summary():
                snapshot.models[event.model].summary = event
            case Gap():
                snapshot.gaps += 1
                snapshot.gap_seconds += event.seconds
            case Notice():
                snapshot.notice = event.message

    def snapshot(self, state: Literal["live", "no signal", "ended"], seconds: float) -> Snapshot:
        self._snapshot.state, self._snapshot.seconds = state, seconds
        return self._snapshot
