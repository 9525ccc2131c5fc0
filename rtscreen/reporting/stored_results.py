"""What an interrupted session's stored scores say, while the bundle that gave them is missing."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from rtscreen.bundle.manifest import Target
from rtscreen.events import Event, Outcome, Summary, Window
from rtscreen.reporting.session_summary import ModelSummary, SessionSummary
from rtscreen.stages.phases import is_planned
from rtscreen.verdicts.setups import Objection
from rtscreen.verdicts.verdict import judge

UNFINISHED = Objection(
    "the session's own bundle is not at hand",
    "The session was interrupted, and the bundle that scored it is not at hand. This report holds "
    "only what was stored until then, and no verdict. To finish it from the recording, run "
    "`rtscreen report` again and give that bundle with --model.",
)


def stored_summaries(session: SessionSummary, events: Iterable[Event]) -> list[Summary]:
    """Sum up each model that gave no result. Do not store these: it can yet be finished."""
    windows = [event for event in events if isinstance(event, Window)]
    phased = any(is_planned(mark.text) for mark in session.marks)
    summaries = []
    for name, model in session.models.items():
        if model.summary:
            continue
        own = [window for window in windows if window.model == name]
        unusable = Counter(window.reason or "" for window in own if not window.usable)
        kinds = model.info.targets if model.info else {}
        targets = [Target(each, kinds.get(each, "trait")) for each in kinds or model.settled]
        summaries.append(
            Summary(
                session.started.source if session.started else "",
                name,
                len(own),
                len(own) - unusable.total(),
                {target.name: _outcome(target, model, phased=phased) for target in targets},
                dict(unusable),
                simulated=bool(model.info and model.info.simulated),
                engine=model.info.engine if model.info else "",
                session=session.session,
            )
        )
    return summaries


def _outcome(target: Target, model: ModelSummary, *, phased: bool) -> Outcome:
    scores = np.array([score for score, _ in model.settled.get(target.name, {}).values()])
    outcome = judge(target, scores, model.seconds, None, UNFINISHED)
    if phased:  # no score pools two conditions
        outcome.score = outcome.interval = outcome.mean = None
    return outcome
