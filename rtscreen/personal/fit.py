"""From labelled blocks to one person's bundle, or to the reason why there is none."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rtscreen.blas import one_blas_thread
from rtscreen.bundle.archive import Bundle
from rtscreen.bundle.metrics import PersonalTest
from rtscreen.errors import UserError
from rtscreen.files import open_recording
from rtscreen.files.recording import Contents, Recording
from rtscreen.layout.chunk import Marker
from rtscreen.layout.header import Column, Header
from rtscreen.personal import wording
from rtscreen.personal.artefacts import Artefacts, differing_artefacts
from rtscreen.personal.blocks import Between, Contrast, check_contrast
from rtscreen.personal.examples import Labelled, Trial, clean_trials, labelled, read_trials
from rtscreen.personal.held_out import Tested, folds_of, held_out_aucs, run_test
from rtscreen.personal.learner import (
    COVARIANCE,
    CovarianceLearner,
    Examples,
    Learner,
    covariance_learner,
    recipe_learner,
    scalp_electrodes,
)
from rtscreen.personal.pack import pack

LEAST_QUIET_AUC = 0.55  # at 4-20 Hz alone; below it, the difference lies where artefacts do
MOSTLY = 0.5  # of the windows; an electrode that is bad in more is left out of the model


class Personal(NamedTuple):
    bundle: Bundle | None  # None unless the test was passed
    test: PersonalTest


class _Attempt(NamedTuple):
    learner: Learner
    trials: list[Trial]
    examples: Examples | None = None  # this and the next are None where there are too few blocks
    tested: Tested | None = None

    @property
    def passed(self) -> bool:
        return self.tested is not None and self.tested.separates and not self.tested.drifts


def fit_session(
    folder: Path, samples: int, contrast: Contrast, target: str, participant: str
) -> Personal:
    """Calibrate on the first `samples` of a session, which may still be recording."""
    recording = open_recording(folder)
    if recording.contents.samples < samples:
        raise UserError(f"{folder} holds {recording.contents.samples} samples, not {samples}.")
    recording.contents = replace(recording.contents, samples=samples)
    last = max(chunk.stamps.max() for chunk in recording.chunks())
    markers = [marker for marker in recording.contents.markers if marker.stamp <= last]
    recording.contents = replace(recording.contents, markers=markers)
    return fit_personal([recording], contrast, target, participant)


def fit_personal(
    recordings: Sequence[Recording],
    contrast: Contrast,
    target: str,
    participant: str,
    recipe: str = COVARIANCE,
    epochs: int | None = None,
) -> Personal:
    """Test a model on recordings of one person and headset. If it passes, fit it to them all."""
    check_contrast(contrast, [m.text for each in recordings for m in each.contents.markers])
    with one_blas_thread():
        sources = [labelled(recording, contrast) for recording in recordings]
        return fit_blocks(sources, contrast.names, target, participant, recipe, epochs)


def fit_blocks(
    sources: Sequence[Labelled],
    names: tuple[str, str],
    target: str,
    participant: str,
    recipe: str = COVARIANCE,
    epochs: int | None = None,
) -> Personal:
    plain, trials = _on_good_electrodes(sources)
    artefacts = differing_artefacts(trials, plain.graph, sources[0].recording.layout)
    network = (
        None if recipe == COVARIANCE else recipe_learner(recipe, plain.graph.names, target, epochs)
    )
    fault = None
    if artefacts.kinds:
        attempt = _without_artefacts(sources, plain, artefacts)
        if not attempt.passed:
            fault = wording.mainly_artefacts(artefacts, attempt.tested)
        elif network:
            fault = wording.network_would_learn(artefacts, recipe)
    elif network:
        attempt = _attempt(network, read_trials(sources, network.graph))
    else:
        attempt = _attempt(plain, trials)
    if attempt.passed and not artefacts.kinds and _quiet_auc(plain, trials) < LEAST_QUIET_AUC:
        fault = wording.OUTSIDE_THE_RHYTHMS
    learner, kept, examples, tested = attempt
    passed = attempt.passed and not fault
    counts = [[len(trial.windows) for trial in kept if trial.label == k] for k in (0, 1)]
    blocks = len(counts[0]), len(counts[1])
    if fault:
        message = fault
    elif tested:
        message = wording.outcome(tested, names, artefacts)
    else:
        message = wording.too_few(names, blocks, learner.graph)
    test = PersonalTest(
        passed,
        message,
        names,
        blocks,
        (sum(counts[0]) * learner.graph.seconds, sum(counts[1]) * learner.graph.seconds),
        tested.auc if tested else None,
        tested.aucs if tested else (),
        tested.turn_aucs if tested else (),
        artefacts.kinds or None,
    )
    if not (passed and examples):
        return Personal(None, test)
    recordings = [source.recording for source in sources]
    return Personal(
        pack(learner, examples.export(), kept, recordings, test, target, participant), test
    )


def warm_up() -> None:
    """Load all that a fit needs, by fitting a made-up rhythm, so that the real one is quick."""
    import rtscreen.files.xdf.reader  # noqa: F401

    seconds = np.arange(60 * 250) / 250
    samples = 10 * np.random.default_rng(0).standard_normal((len(seconds), 2))
    samples[:, 0] += 20 * np.sin(2 * np.pi * 10 * seconds) * (seconds // 10 % 2)
    header = Header("warm-up", 250.0, (Column("O1", "uV"), Column("O2", "uV")))
    markers = [Marker(10.0 * block, "ab"[block % 2]) for block in range(6)]
    contents = Contents(header, len(samples), lambda a, b: samples[a:b], markers=markers)
    fit_personal([Recording(contents)], Between("a", "b"), "state", "P0")


def _on_good_electrodes(sources: Sequence[Labelled]) -> tuple[CovarianceLearner, list[Trial]]:
    """Leave out the electrodes that are mostly bad in both conditions, or dead in either."""
    layout = sources[0].recording.layout
    names = scalp_electrodes(layout)
    if not names:
        raise UserError("the recording has no electrode on the scalp. Name them with --channels.")
    learner = covariance_learner(names, layout.sfreq)
    trials = read_trials(sources, learner.graph)
    windows = [[w for t in trials if t.label == label for w in t.windows] for label in (0, 1)]

    def mostly_bad(name: str) -> bool:
        faults = [[window.faults.get(name) for window in each] for each in windows]
        bad = [sum(map(bool, each)) > MOSTLY * len(each) for each in faults]
        lost = [sum(f not in (None, "amplitude") for f in e) > MOSTLY * len(e) for e in faults]
        return all(bad) or any(lost)

    good = [name for name in names if not mostly_bad(name)]
    if good and good != names:
        learner = covariance_learner(good, layout.sfreq)
        trials = read_trials(sources, learner.graph)
    return learner, trials


def _attempt(learner: Learner, trials: Sequence[Trial]) -> _Attempt:
    clean = clean_trials(trials, learner.graph.seconds)
    folds = folds_of(clean)
    if len(folds.pairs) < folds.needed:
        return _Attempt(learner, clean)
    examples = learner.examples(clean)
    return _Attempt(learner, clean, examples, run_test(clean, folds, examples.fit_and_score))


def _without_artefacts(
    sources: Sequence[Labelled], plain: CovarianceLearner, artefacts: Artefacts
) -> _Attempt:
    """Do without the tense electrodes, and without the blinks' windows or else their electrodes."""
    attempt = _Attempt(plain, [])
    for gated in (True, False) if artefacts.blinks else (False,):
        learner = plain.quiet(artefacts.muscle + artefacts.blinks * (not gated), gated=gated)
        if not attempt.passed and len(learner.graph.names) >= min(2, len(plain.graph.names)):
            trials = read_trials(sources, learner.graph)
            made = _attempt(learner, artefacts.without_blinks(trials) if gated else trials)
            attempt = made if made.tested else attempt
    return attempt


def _quiet_auc(plain: CovarianceLearner, trials: Sequence[Trial]) -> float:
    clean = clean_trials(trials, plain.graph.seconds)
    examples = plain.quiet().examples(clean)
    return float(np.mean(held_out_aucs(clean, folds_of(clean).pairs, examples.fit_and_score) or 1))
