"""What the operator of a blind session may know: the signal and its quality."""

from msgspec.structs import replace

from rtscreen import events
from rtscreen.events import Calibrated, Event, Settled, Signal, Summary, Trend, Window

NOTICE = "blind"
MESSAGE = "This session is blind: its results are recorded, and are not shown."

_WITHOUT_RESULTS = (
    events.Started,
    events.Fit,
    events.Prompt,
    events.Gap,
    events.Mark,
    events.Rating,
    events.Notice,
    events.Artefact,
)


def blinded(event: Event) -> Event | None:
    """Return the event less its results, or None. A type that is not named here is withheld."""
    match event:
        case Window() | Settled():
            return replace(event, scores={}, grounded={})
        case Summary():
            return replace(event, targets={}, phases={})
        case Trend():
            return Trend(event.start, event.clean_seconds, {}, session=event.session)
        case Calibrated():
            outcome = "worked" if event.passed else "did not work, so the session has no new model"
            return replace(event, message=f"The calibration {outcome}.", auc=None)
        case Signal():
            return replace(event, bands={})
    return event if isinstance(event, _WITHOUT_RESULTS) else None
