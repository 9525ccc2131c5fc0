"""Finds where a fact of the recording predicts the label, and the model follows that fact."""

from collections.abc import Iterator

from rtscreen.bundle.metrics import Challenge
from rtscreen_offline.audit.confounds import Audit
from rtscreen_offline.audit.facts import Fact
from rtscreen_offline.equipment.changes import changes

MAX_MOVE = 0.05
MAX_SHARE = 0.25  # of the gap between the classes, since calibration stretches a narrow gap

REMEDIES = {
    Fact.LOW_ROLL_OFF: "the same high-pass filter, or train with a band-pass that starts higher",
    Fact.HIGH_ROLL_OFF: "the same low-pass filter, or train with a band-pass that ends lower",
    Fact.MAINS: "the same mains filter and room, or train with a band-pass that ends below 50 Hz",
    Fact.SLOW_LINE: "no such interference, or train with a band-pass that starts above it",
    Fact.RATE: "the same sampling rate",
}


def followed_confounds(
    target: str, audit: Audit, challenge: Challenge | None, gap: float
) -> Iterator[str]:
    """Yield a reason to refuse verdicts for each. `gap` is between the classes' mean scores."""
    confounded = {c.fact for c in audit.checks if c.target == target and c.confounded}
    moves = {move.change: move for move in challenge.moves} if challenge else {}
    limit, shown = min(MAX_MOVE, MAX_SHARE * abs(gap)), set[Fact]()
    # A change of two facts says which of them is followed only if both predict the label.
    for change in sorted(changes(), key=lambda change: len(change.facts)):
        move, facts = moves.get(change.name), change.facts
        suspect = facts and confounded.issuperset(facts) and shown.isdisjoint(facts)
        if suspect and move and move.by_class > limit:
            shown.update(facts)
            remedies = "; and with ".join(REMEDIES[fact] for fact in facts)
            yield (
                f"No verdicts on {target}: it is predicted by the {' and the '.join(facts)}, and "
                f"the model follows that ({change.name} moves scores by {move.by_class:.2f}; "
                f"{limit:.2g} is allowed). Record both classes with {remedies}."
            )
