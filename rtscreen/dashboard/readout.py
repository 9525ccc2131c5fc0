"""What a bed's screen and a ward's row may show of one target."""

from typing import NamedTuple

from rtscreen.events import ModelInfo, ModelStatus, Window
from rtscreen.verdicts.display import UNRECORDED, has_grounds, outcome_score, window_score


class Readout(NamedTuple):
    now: float | None
    history: list[float | None]
    caveat: str | None  # why the scores have no grounds at present
    unvalidated: bool  # whether a score without grounds is among those shown


def readout(
    info: ModelInfo, status: ModelStatus, target: str, latest: Window | None, show_unvalidated: bool
) -> Readout:
    """Choose the scores to show. `latest` is the model's newest window, or None if it is stale."""
    scores = status.history[target]
    grounds = status.grounded.get(target) or [False] * len(scores)
    now, caveat = window_score(latest, target, show_unvalidated) if latest else (None, None)
    caveat = info.caveats.get(target) or caveat or status.caveats.get(target)
    if status.summary:
        outcome = status.summary.targets[target]
        now, caveat = outcome_score(outcome, show_unvalidated)
        if not has_grounds(outcome):
            grounds, caveat = [False] * len(scores), outcome.caveat or UNRECORDED
    pairs = list(zip(scores, grounds, strict=True))
    return Readout(
        now,
        [score if grounded or show_unvalidated else None for score, grounded in pairs],
        caveat,
        show_unvalidated and (bool(caveat) or any(s is not None and not g for s, g in pairs)),
    )
