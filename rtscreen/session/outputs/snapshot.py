"""Keeps a session's current state, so that a dashboard can attach at any time."""

from rtscreen.events import (
    Calibrated,
    Event,
    Gap,
    ModelInfo,
    ModelStatus,
    Notice,
    Prompt,
    Settled,
    Snapshot,
    Started,
    State,
    Summary,
    Trend,
    Window,
)

HISTORY = 150  # windows


def _fresh(model: ModelInfo) -> ModelStatus:
    return ModelStatus(
        history={target: [] for target in model.targets},
        grounded={target: [] for target in model.targets},
    )


class Status:
    def __init__(self, started: Started) -> None:
        models = {model.name: _fresh(model) for model in started.models}
        self._snapshot = Snapshot(started, "live", 0.0, 0, 0.0, models, None)
        self._phases: dict[str, str] = {}  # for each model, the phase whose clean seconds count

    def fold(self, event: Event) -> None:
        snapshot = self._snapshot
        match event:
            case Window():
                model = snapshot.models[event.model]
                model.latest, model.windows = event, event.index + 1
                if event.phase is not None:
                    if self._phases.get(event.model) != event.phase:
                        self._phases[event.model], model.clean_seconds = event.phase, 0.0
                    model.clean_seconds += event.seconds * event.usable
                if event.usable:
                    model.caveats = event.caveats
                model.context += event.usable
                for target, scores in model.history.items():
                    scores.append(event.scores.get(target))
                    model.grounded[target].append(event.grounded.get(target, False))
                    del scores[:-HISTORY], model.grounded[target][:-HISTORY]
            case Settled():
                model = snapshot.models[event.model]
                model.context = 0
                for target, settled in event.scores.items():
                    model.history[target][-len(settled) :] = settled
                for target, grounds in event.grounded.items():
                    model.grounded[target][-len(grounds) :] = grounds
            case Summary():
                snapshot.models[event.model].summary = event
            case Calibrated():
                snapshot.calibrated = event
                snapshot.started = event.joining(snapshot.started, snapshot.started.folder)
                if event.model:
                    snapshot.models[event.model.name] = _fresh(event.model)
            case Trend():
                snapshot.trend = event
            case Gap():
                snapshot.gaps += 1
                snapshot.gap_seconds += event.seconds
            case Notice():
                snapshot.notice = event.message

    def snapshot(self, state: State, seconds: float, prompt: Prompt | None) -> Snapshot:
        self._snapshot.prompt = prompt
        self._snapshot.state, self._snapshot.seconds = state, seconds
        return self._snapshot
