"""All that a session has gathered for one model, and what may be concluded from it."""

import math
from array import array

import numpy as np

from rtscreen.bundle.manifest import Manifest, Target
from rtscreen.events import Outcome
from rtscreen.layout.header import Layout
from rtscreen.quality.signal_profile import STRETCH_SECONDS, UNLIKE_SHARE, SignalProfile, unlike
from rtscreen.stages.graph import SignalWindow
from rtscreen.stages.phases import WHOLE, Phases, ScoredPhase
from rtscreen.values import Array
from rtscreen.verdicts.headset_off import HeadsetOff
from rtscreen.verdicts.own_signal import OwnSignalCheck
from rtscreen.verdicts.setups import (
    Declaration,
    Objection,
    condition_objection,
    find_setup,
    model_objection,
    setup_objection,
)
from rtscreen.verdicts.verdict import judge
from rtscreen.wording import clock

Outcomes = dict[str, Outcome]

CHECKING, UNSCORED = "checking the signal", "not in a scored phase"
UNLIKE = "signal unlike the set-up's"
NOT_OWN = "signal unlike the calibration's"
FITTING_SECONDS = 10.0  # a shorter time of wearing is only the headset being fitted


class Evidence:
    def __init__(
        self,
        manifest: Manifest,
        declared: Declaration,
        layout: Layout,
        electrodes: tuple[str, ...],
        phases: Phases,
    ) -> None:
        self._manifest, self._declared, self._phases = manifest, declared, phases
        self._setup = setup = find_setup(manifest, declared.setup)
        against_setup = setup_objection(
            manifest, declared.setup, layout, electrodes, declared.serial
        )
        self._objections = {
            target.name: model_objection(manifest, setup, target) or against_setup
            for target in manifest.targets
        }
        self._starts, self._scores = array("d"), array("d")
        self._signal_caveat = CHECKING if setup and setup.signal_ranges else None
        self._next_check = 0.0  # seconds of clean signal
        self.profile = SignalProfile(manifest.graph, judged=bool(setup))
        self.headset = HeadsetOff(manifest.graph.seconds)
        own = setup and setup.own_signal
        self._own = OwnSignalCheck(manifest.graph, own) if own else None
        self._not_own: set[float] = set()  # the starts of the windows that were unlike it

    def __len__(self) -> int:
        return len(self._starts)

    def see(self, window: SignalWindow) -> None:
        """Take each window, usable or not, before its score is shown."""
        self.headset.window(window)
        if self._own and not window.reason:
            self._signal_caveat = NOT_OWN if self._own.unlike(window.signal) else None
            if self._signal_caveat:
                self._not_own.add(window.start)

    def add(self, windows: list[SignalWindow], scores: Array) -> None:
        """Take a block's windows and their settled scores, (windows, targets)."""
        self._scores.extend(scores.ravel().tolist())
        for window in windows:
            self._starts.append(window.start)
            self.profile.add(window)
        due = len(self) * self._manifest.graph.seconds >= self._next_check
        if due and self._setup and not all(self._objections.values()):
            stretches = self.profile.so_far()
            self._next_check = (len(stretches) + 0.75) * STRETCH_SECONDS
            if len(stretches) and not self._own:
                self._signal_caveat = (
                    UNLIKE if unlike(stretches, self._setup.signal_ranges) else None
                )

    @property
    def lasting_caveats(self) -> dict[str, str]:
        """The reason, for each target, why no score of this session will have grounds."""
        return {name: objection.caveat for name, objection in self._objections.items() if objection}

    def caveats(self, phase: ScoredPhase | None) -> dict[str, str]:
        """Say for each target why a score in this phase has no grounds, as far as is known yet."""
        caveats = {}
        for target in self._manifest.targets:
            objection = self._objection(target, [phase] if phase else [])
            if (
                caveat := objection.caveat
                if objection
                else self._signal_caveat
                if phase
                else UNSCORED
            ):
                caveats[target.name] = caveat
        return caveats

    def conclude(self) -> tuple[Outcomes, dict[str, Outcomes]]:
        """Return the outcomes of the session, and of each of its parts.

        The session's outcome uses only the phases in the condition that the set-up was tested in.
        No verdict pools two conditions, or signal that may come from two people.
        """
        seconds, starts = self._manifest.graph.seconds, np.array(self._starts)
        of_window = [self._phases.of(start, seconds) for start in self._starts]
        phases = list(self._phases.named.values()) if self._phases.planned else [WHOLE]
        inside = {p: np.array([each == p for each in of_window], bool) for p in phases}
        tested = [phase for phase in phases if not self._other_condition(phase)] or phases
        chosen = np.any([np.zeros(len(starts), bool), *(inside[phase] for phase in tested)], axis=0)

        wearings = self._wearings(starts, np.array([p is not None for p in of_window], bool))
        parts = {
            ", ".join(filter(None, (phase.name, span))): self._judge(rows & worn, [phase])
            for span, worn in wearings.items()
            for phase, rows in inside.items()
            if (phase.name and not span) or (span and (rows & worn).any())
        }
        if len(wearings) == 1:
            return self._judge(chosen & wearings[""], tested), parts
        several = Objection(
            "the headset was taken off",
            f"The headset was off between the stretches {' and '.join(wearings)}, so they may be "
            "of different people. Each has its own result.",
        )
        return self._judge(chosen, tested, several), parts

    def _wearings(self, starts: Array, scored: Array) -> dict[str, Array]:
        """Mask the windows of each time the headset was worn, by time span (empty if just one)."""
        everything = {"": np.ones(len(starts), bool)}
        if not len(starts) or (self._declared.participant and self._phases.planned):
            return everything  # an operator guides one participant
        no_eeg = self._no_eeg()
        number = np.searchsorted(self.headset.put_on, starts, "right") + np.cumsum(no_eeg)
        seconds = self._manifest.graph.seconds
        numbers, counts = np.unique(number[scored & ~no_eeg], return_counts=True)
        if len(numbers) < 2:
            return everything
        kept = numbers[counts * seconds >= min(FITTING_SECONDS, counts.max() * seconds)]
        worn = [(number == each) & ~no_eeg for each in kept]
        if len(worn) == 1:
            return {"": worn[0]}
        return {f"{clock(starts[w][0])} to {clock(starts[w][-1] + seconds)}": w for w in worn}

    def _no_eeg(self) -> Array:
        """Mark the windows that passed the gate but are not EEG, as from a headset on a desk."""
        if not self._setup:
            return np.zeros(len(self), bool)
        stretches, place = np.unique(self.profile.statistics(), axis=0, return_inverse=True)
        any_cohort = dict.fromkeys(self._setup.signal_ranges, (-math.inf, math.inf))
        return np.array([bool(unlike(row[None], any_cohort)) for row in stretches])[place.ravel()]

    def _other_condition(self, phase: ScoredPhase) -> Objection | None:
        has_trait = any(target.kind == "trait" for target in self._manifest.targets)
        if not (self._setup and has_trait):
            return None
        seen = (each.condition for each in self._phases.named.values())
        return condition_objection(self._setup, phase, (*self._declared.conditions, *seen))

    def _objection(self, target: Target, phases: list[ScoredPhase]) -> Objection | None:
        """A state is meant to change with what the person does, so it holds in any condition."""
        others = map(self._other_condition, phases if target.kind == "trait" else ())
        return self._objections[target.name] or next(filter(None, others), None)

    def _judge(
        self, chosen: Array, phases: list[ScoredPhase], against: Objection | None = None
    ) -> Outcomes:
        targets, setup = self._manifest.targets, self._setup
        own = chosen & ~np.isin(self._starts, list(self._not_own))
        if own.sum() >= (1 - UNLIKE_SHARE) * chosen.sum():
            chosen = own
        elif not against:
            why = "The signal is unlike that of the calibration. Check the fit, or calibrate again."
            against = Objection(NOT_OWN, why)
        scores = np.array(self._scores).reshape(-1, len(targets))[chosen]
        if (
            not against
            and setup
            and (how := unlike(self.profile.statistics()[chosen], setup.signal_ranges))
        ):
            why = f"The signal is unlike that of the set-up {setup.name}: {how}."
            against = Objection(UNLIKE, f"{why} Check the fit and the amplifier's settings.")
        # Without a known set-up, scores are on the scale of the one that the model was trained on.
        scale = setup or next(iter(self._manifest.setups), None)
        calibrations, seconds = scale.calibrations if scale else {}, self._manifest.graph.seconds
        return {
            target.name: judge(
                target,
                column,
                seconds,
                calibrations.get(target.name),
                self._objection(target, phases) or against,
            )
            for target, column in zip(targets, scores.T, strict=True)
        }
