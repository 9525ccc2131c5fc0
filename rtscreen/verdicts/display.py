"""Which scores a person is shown, and what is said of the others. Every view asks here."""

from typing import NamedTuple

from rtscreen.events import Outcome, Window

UNVALIDATED = "UNVALIDATED"
UNRECORDED = "no grounds on record"  # for events that say nothing of them


class Shown(NamedTuple):
    score: float | None  # None where there is none, or it is withheld
    caveat: str | None  # why it has no grounds, if it has none


def has_grounds(outcome: Outcome) -> bool:
    """A stored session may lack the field; a verdict was only ever given with grounds."""
    return outcome.grounded or outcome.verdict in ("positive", "negative", "inconclusive")


def window_score(window: Window, target: str, show_unvalidated: bool) -> Shown:
    score = window.scores.get(target)
    if score is None or window.grounded.get(target):
        return Shown(score, None)
    return Shown(score if show_unvalidated else None, window.caveats.get(target, UNRECORDED))


def outcome_score(outcome: Outcome, show_unvalidated: bool) -> Shown:
    if outcome.score is None or has_grounds(outcome):
        return Shown(outcome.score, None)
    return Shown(outcome.score if show_unvalidated else None, outcome.caveat or UNRECORDED)


def score_text(outcome: Outcome, show_unvalidated: bool) -> str:
    score, caveat = outcome_score(outcome, show_unvalidated)
    if score is None:
        return f"no score shown: {caveat}" if caveat else "no score"
    text = f"score {score:.2f}"
    if outcome.interval:
        text += " (95% interval {:.2f} to {:.2f})".format(*outcome.interval)
    return f"{UNVALIDATED} {text}: {caveat}" if caveat else text
