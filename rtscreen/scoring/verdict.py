"""From a session's settled scores to an outcome."""

import numpy as np
from scipy.special import stdtrit

from rtscreen.bundle.manifest import Target
from rtscreen.events import Outcome, Verdict
from rtscreen.values import Array

BATCH_SECONDS = 16.0


def interval(scores: Array, seconds: float) -> tuple[float, float] | None:
    """A 95% interval of the mean, from the means of batches, since neighbours are correlated."""
    batches = min(int(len(scores) * seconds / BATCH_SECONDS), int(np.sqrt(len(scores))))
    if batches < 2:
        return None
    means = [batch.mean() for batch in np.array_split(scores, batches)]
    half = stdtrit(batches - 1, 0.975) * np.std(means, ddof=1) / np.sqrt(batches)
    return max(0.0, float(scores.mean() - half)), min(1.0, float(scores.mean() + half))


def judge(target: Target, scores: Array, seconds: float, objection: str | None) -> Outcome:
    """`scores` are of windows of `seconds` each; `objection` is against the set-up."""
    clean = len(scores) * seconds
    score = float(scores.mean()) if len(scores) else None
    bounds = interval(scores, seconds)

    def outcome(verdict: Verdict | None, why: str) -> Outcome:
        return Outcome(score, bounds, verdict, why)

    if target.kind == "state":
        return outcome(None, "A state has a time course, not a verdict.")
    if objection and len(scores):
        return outcome("unvalidated", objection)
    if clean < target.needed_seconds or bounds is None:
        return outcome(
            "insufficient_signal",
            f"{clean:g} s of clean signal; a verdict needs {target.needed_seconds:g} s.",
        )
    grounds = f"the threshold of {target.threshold:.2f}, over {clean:g} s of clean signal."
    if bounds[0] > target.threshold:
        return outcome("positive", f"The whole interval is above {grounds}")
    if bounds[1] < target.threshold:
        return outcome("negative", f"The whole interval is below {grounds}")
    return outcome("inconclusive", f"The interval includes {grounds}")
