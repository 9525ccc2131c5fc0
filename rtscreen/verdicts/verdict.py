"""Turns a session's settled scores into an outcome."""

import numpy as np
from scipy.special import stdtrit

from rtscreen.bundle.calibration import Calibration
from rtscreen.bundle.manifest import Target
from rtscreen.events import Outcome, Verdict
from rtscreen.values import Array
from rtscreen.verdicts.setups import Objection

BATCH_SECONDS = 16.0
_RELATION = {"positive": "is above", "negative": "is below", "inconclusive": "reaches into"}


def interval(scores: Array, seconds: float) -> tuple[float, float] | None:
    """A 95% interval of the mean, from the means of batches, since neighbours are correlated."""
    batches = min(int(len(scores) * seconds / BATCH_SECONDS), int(np.sqrt(len(scores))))
    if batches < 2:
        return None
    means = [batch.mean() for batch in np.array_split(scores, batches)]
    half = stdtrit(batches - 1, 0.975) * np.std(means, ddof=1) / np.sqrt(batches)
    return max(0.0, float(scores.mean() - half)), min(1.0, float(scores.mean() + half))


def judge(
    target: Target,
    scores: Array,
    seconds: float,
    calibration: Calibration | None,
    objection: Objection | None,
) -> Outcome:
    """Judge the scores of windows of `seconds` each. An `objection` rules out a verdict."""
    clean = len(scores) * seconds
    score = mean = float(scores.mean()) if len(scores) else None
    bounds = interval(scores, seconds)
    if calibration and mean is not None:
        score = calibration.probability(mean)
        bounds = bounds and (calibration.probability(bounds[0]), calibration.probability(bounds[1]))

    def outcome(verdict: Verdict | None, why: str, used: Calibration | None = None) -> Outcome:
        caveat = objection.caveat if objection else None
        return Outcome(score, bounds, verdict, why, mean, clean, used, not objection, caveat)

    if target.kind == "state":
        return outcome(None, objection.why if objection else "A state has a time course only.")
    if objection:
        return outcome("unvalidated" if len(scores) else "insufficient_signal", objection.why)
    if clean < target.needed_seconds or bounds is None or calibration is None:
        why = f"{clean:g} s of clean signal; a verdict needs {target.needed_seconds:g} s."
        return outcome("insufficient_signal", why)
    call = calibration.call(*bounds)
    why = (
        f"Over {clean:g} s of clean signal, the score's interval {_RELATION[call]} the range "
        "({:.2f} to {:.2f}) in which the model's test could not tell people with the condition "
        "from people without it.".format(*calibration.band)
    )
    return outcome(call, why, calibration)
