"""A session's events, folded into what a late joiner needs."""

from rtscreen.events import (
    Event,
    Gap,
    Mark,
    ModelStatus,
    Notice,
    Prompt,
    Settled,
    Snapshot,
    Started,
    State,
    Summary,
    Window,
)
from rtscreen.scoring.phases import PHASE, Phases

HISTORY = 150  # windows


class Status:
    def __init__(self, started: Started) -> None:
        models = {
            model.name: ModelStatus(history={target: [] for target in model.targets})
            for model in started.models
        }
        self._snapshot = Snapshot(started, "live", 0.0, 0, 0.0, models, None)
        self._phases = Phases()

    def fold(self, event: Event) -> None:
        snapshot = self._snapshot
        match event:
            case Window():
                model = snapshot.models[event.model]
                model.latest, model.windows = event, event.index + 1
                model.clean_seconds += event.seconds * (
                    event.usable and self._phases.current is not None
                )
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
            case Mark():
                self._phases.mark(event)
                if event.text.startswith(PHASE):
                    for model in snapshot.models.values():
                        model.clean_seconds = 0.0
            case Gap():
                snapshot.gaps += 1
                snapshot.gap_seconds += event.seconds
            case Notice():
                snapshot.notice = event.message

    def snapshot(self, state: State, seconds: float, prompt: Prompt | None) -> Snapshot:
        self._snapshot.prompt = prompt
        self._snapshot.state, self._snapshot.seconds = state, seconds
        return self._snapshot
