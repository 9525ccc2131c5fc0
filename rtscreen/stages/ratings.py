"""What a person says of their own state, as a session's markers record it.

A rating is about the latest scored phase that began before it.
"""

import re
from collections.abc import Iterable

from rtscreen.stages.phases import PHASE, Phases

RATING = "rtscreen rating: "  # followed by, say, `sleepiness = 7`
_RATED = re.compile(rf"{RATING}(.+) = (-?\d+(?:\.\d+)?)", re.DOTALL)


def rating_marker(name: str, value: int) -> str:
    return f"{RATING}{name} = {value}"


def read_rating(text: str) -> tuple[str, float] | None:
    """Return the name and the value of a marker that is a rating."""
    rated = _RATED.fullmatch(text)
    return (rated[1], float(rated[2])) if rated else None


def ratings_by_phase(texts: Iterable[str]) -> dict[str, dict[str, float]]:
    """Return each phase's ratings, from a recording's markers in order.

    The last answer about a block stands. A phase that comes several times gets its blocks' mean.
    """
    phases, blocks = Phases(), [("", dict[str, float]())]
    for text in texts:
        if text.startswith(PHASE):
            phases.mark(0.0, text)
            blocks.append((phase.name if (phase := phases.of(0.0, 0.0)) else "", {}))
        elif rating := read_rating(text):
            blocks[-1][1][rating[0]] = rating[1]
    answers: dict[str, dict[str, list[float]]] = {}
    for name, ratings in blocks:
        for rated, value in ratings.items():
            answers.setdefault(name, {}).setdefault(rated, []).append(value)
    return {
        name: {rated: sum(values) / len(values) for rated, values in each.items()}
        for name, each in answers.items()
    }
