"""All that a session has gathered for one model, and what may be concluded from it."""

from array import array

import numpy as np

from rtscreen.bundle.manifest import Manifest
from rtscreen.events import Outcome
from rtscreen.layout.header import Layout
from rtscreen.scoring.phases import Phases
from rtscreen.scoring.setups import find_setup, objection
from rtscreen.scoring.survey import Survey, unlike
from rtscreen.scoring.verdict import judge
from rtscreen.stages.graph import Cut
from rtscreen.values import Array

Outcomes = dict[str, Outcome]


class Evidence:
    def __init__(
        self, manifest: Manifest, declared: str | None, layout: Layout, electrodes: tuple[str, ...]
    ) -> None:
        self._manifest = manifest
        self._objection = objection(manifest, declared, layout, electrodes)
        # Without a known set-up, scores are on the scale of the one that the model was trained on.
        self._setup = find_setup(manifest, declared) or next(iter(manifest.setups), None)
        self._starts, self._scores = array("d"), array("d")
        self.survey = Survey(manifest.graph)

    def __len__(self) -> int:
        return len(self._starts)

    def add(self, cuts: list[Cut], scores: Array) -> None:
        """A block's windows and their settled scores, (windows, targets)."""
        self._scores.extend(scores.ravel().tolist())
        for cut in cuts:
            self._starts.append(cut.start)
            self.survey.add(cut)

    def conclude(self, phases: Phases) -> tuple[Outcomes, dict[str, Outcomes]]:
        """The outcomes of the session, and of each named phase.

        Among several phases only the set-up's own condition can earn a verdict, and then it
        speaks for the session: conditions are never pooled into one.
        """
        parts = phases.divide(np.array(self._starts), self._manifest.graph.seconds)
        condition = self._setup and self._setup.condition
        own = [
            name
            for name in parts
            if len(parts) == 1 or name.casefold() == (condition or "").casefold()
        ]
        other = (
            f"Of several phases, only the set-up's own ({condition or 'unstated'}) gets a verdict."
        )
        by_phase = {
            name: self._judge(part, None if name in own else other) for name, part in parts.items()
        }
        whole = (
            by_phase[own[0]] if own else self._judge(np.any(list(parts.values()), axis=0), other)
        )
        return whole, {name: outcomes for name, outcomes in by_phase.items() if name}

    def _judge(self, chosen: Array, phase_objection: str | None) -> Outcomes:
        targets, setup = self._manifest.targets, self._setup
        scores = np.array(self._scores).reshape(-1, len(targets))[chosen]
        against = self._objection or phase_objection
        if not against and setup and (how := unlike(self.survey.traits()[chosen], setup.traits)):
            against = f"The signal is unlike that of the set-up {setup.name}: {how}. Check the fit."
        calibrations = setup.calibrations if setup else {}
        seconds = self._manifest.graph.seconds
        return {
            target.name: judge(target, column, seconds, calibrations.get(target.name), against)
            for target, column in zip(targets, scores.T, strict=True)
        }
