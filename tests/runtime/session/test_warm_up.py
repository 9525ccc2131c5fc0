"""Warming a model up between windows."""

from rtscreen.scoring.scorer import Scorer
from rtscreen.stages.timeline import Timeline
from tests.support.signals import eeg, plain_layout, stamped


def test_it_runs_the_engine_and_changes_no_score(model, monkeypatch):
    monkeypatch.setattr("rtscreen.scoring.scorer.WARM_UP_SECONDS", 60)
    calls, run = [], model.engine.run
    monkeypatch.setattr(model.engine, "run", lambda inputs: calls.append(1) or run(inputs))

    def events(warm):
        chunk, timeline = stamped(eeg(24)), Timeline(plain_layout())
        scorer, found = Scorer(model, plain_layout(), ""), []
        for first in range(0, len(chunk.stamps), 512):
            for stretch in timeline.push(chunk.part(first, first + 512)):
                found += scorer.push(stretch)
            if warm:
                scorer.warm_up()
        return found

    cold, scored = events(warm=False), len(calls)
    assert events(warm=True) == cold
    assert len(calls) == 3 * scored > 0
