"""Events as plain lines, for where there is no terminal."""

from collections.abc import Iterator

from rtscreen.escaping import printable
from rtscreen.events import (
    Calibrated,
    Event,
    Fit,
    Gap,
    Mark,
    Measures,
    ModelInfo,
    Notice,
    Outcome,
    Prompt,
    Question,
    Rating,
    Started,
    Summary,
    Window,
)
from rtscreen.measures.names import TITLES
from rtscreen.stages.ratings import read_rating
from rtscreen.verdicts.display import UNVALIDATED, score_text, window_score
from rtscreen.wording import FIT_ADVICE, SIMULATED, interval_text, measure_text


def lines(event: Event, show_unvalidated: bool = False) -> list[str]:
    return Transcript(show_unvalidated).lines(event)


class Transcript:
    """Follows one session, so as to say why a score has no grounds only when the reason changes."""

    def __init__(self, show_unvalidated: bool) -> None:
        self._show_unvalidated = show_unvalidated
        self._told: dict[str, dict[str, str]] = {}  # each model's caveats, by target

    def lines(self, event: Event) -> list[str]:
        if isinstance(event, Window):
            return [printable(self._window_line(event))]
        if isinstance(event, Started):
            self._told = {model.name: model.caveats for model in event.models}
        return [printable(line) for line in _lines(event, self._show_unvalidated)]

    def _window_line(self, window: Window) -> str:
        told, texts = self._told.get(window.model, {}), {}
        for target in window.scores:
            score, caveat = window_score(window, target, self._show_unvalidated)
            why = f" ({caveat})" if caveat and caveat != told.get(target) else ""
            if score is not None:
                texts[target] = f"{target} {score:.2f}" + f" {UNVALIDATED}{why}" * bool(caveat)
            elif why:
                texts[target] = f"{target} not shown{why}"
        if window.scores:
            self._told[window.model] = window.caveats
        whose = "" if list(texts) == [window.model] else f"{window.model} "
        state = "usable" if window.usable else f"unusable: {fault_text(window)}"
        return f"{window.start:8.1f} s  {whose}{'  '.join(texts.values()) or state}"


def fault_text(window: Window) -> str:
    """Say why a window is unusable, and name the electrodes at fault."""
    if window.reason not in window.channels.values():
        return window.reason or ""
    return ", ".join(f"{name} {fault}" for name, fault in window.channels.items())


def outcome_text(outcome: Outcome, show_unvalidated: bool) -> str:
    score = score_text(outcome, show_unvalidated)
    return f"{outcome.verdict}, {score}" if outcome.verdict else score


def question_text(question: Question) -> str:
    return f"Rate {question.name} from {question.lowest} to {question.highest}"


def calibration_title(calibrated: Calibrated) -> str:
    return f"Calibration of {calibrated.target}: {'passed' if calibrated.passed else 'failed'}"


def _model_text(model: ModelInfo) -> str:
    text = f"Model {model.name} on {model.engine}, from {' '.join(model.electrodes)}"
    return f"{text}; {SIMULATED}" if model.simulated else text


def _lines(event: Event, show_unvalidated: bool) -> list[str]:
    match event:
        case Started():
            models = map(_model_text, event.models)
            source = f"{event.source}: {len(event.channels)} channels at {event.sfreq:g} Hz"
            how = f"are marked {UNVALIDATED}" if show_unvalidated else "are not shown"
            caveats = [
                f"Scores of {target} {how}: {caveat}."
                for m in event.models
                for target, caveat in m.caveats.items()
            ]
            return [source, *models, *caveats, f"Recording in {event.folder}"]
        case Fit():
            faults = [f"Fit check: {n} {f}: {FIT_ADVICE[f]}." for n, f in event.channels.items()]
            return faults or ["Fit check: passed."]
        case Prompt():
            if event.paused:
                return ["Paused."]
            asked = [f"{question_text(q)}: type it, then Enter." for q in [event.question] if q]
            return [f"{event.phase or 'Going on'}. {event.text}", *asked]
        case Rating():
            return [f"{event.start:8.1f} s  rating: {event.name} = {event.value:g}"]
        case Calibrated():
            model = [_model_text(event.model)] if event.model else []
            later = [f"It is kept as {event.file}, in the session's folder."] * bool(event.file)
            return [f"{calibration_title(event)}. {event.message}", *model, *later]
        case Gap():
            return [f"{event.start:8.1f} s  gap of {event.seconds:.3f} s ({event.cause})"]
        case Mark() if not read_rating(event.text):
            return [f"{event.start:8.1f} s  marker: {event.text}"]
        case Notice() if event.code != "error":  # the command ends with that one itself
            return [event.message]
        case Measures():
            return list(_measure_lines(event))
        case Summary():
            return list(_summary_lines(event, show_unvalidated))
    return []


def _measure_lines(measures: Measures) -> Iterator[str]:
    phase = f" during {measures.phase}" if measures.phase else ""
    yield f"Measures{phase}, from {measures.clean_seconds:.0f} s of clean signal (95% intervals):"
    for name, measure in measures.values.items():
        text = f"none: {measure.reason}"
        if measure.value is not None:
            names = measure.electrodes
            text = measure_text(name, measure.value)
            text += f" ({interval_text(name, measure.interval)})" if measure.interval else ""
            text += f" at {' '.join(names) if len(names) <= 6 else f'{len(names)} electrodes'}"
            text += f"; reference {measure.reference or 'not stated'}"
        yield f"  {TITLES.get(name, name):<24} {text}"


def _summary_lines(summary: Summary, show_unvalidated: bool) -> Iterator[str]:
    model = f"{summary.model} on {summary.engine}" + f" ({SIMULATED})" * summary.simulated
    usable = f"{summary.usable_windows} of {summary.windows} windows usable"
    unusable = ", ".join(f"{count} {reason}" for reason, count in summary.unusable.items())
    yield f"{summary.source}: {model}, {usable}" + (f" ({unusable})" if unusable else "")
    for name, outcome in summary.targets.items():
        yield f"  {name}: {outcome_text(outcome, show_unvalidated)}"
        yield f"  {outcome.why}"
    if len(summary.phases) > 1:
        for phase, outcomes in summary.phases.items():
            for name, outcome in outcomes.items():
                yield f"  {phase}, {name}: {outcome_text(outcome, show_unvalidated)}"
