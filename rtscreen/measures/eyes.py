"""Eyes closed and eyes open, as phases and annotations name them."""

import re
from typing import Literal

from rtscreen.stages.phases import Phases, ScoredPhase, condition_key, is_planned

Eyes = Literal["eyes closed", "eyes open"]
_WORDS: dict[Eyes, re.Pattern[str]] = {
    "eyes closed": re.compile(r"\b(eyes? ?(closed?|shut)|closed? (your )?eyes|ec)\b"),
    "eyes open": re.compile(r"\b(eyes? ?open(ed)?|open(ed)? (your )?eyes|eo)\b"),
}
_END = re.compile(r"\b(end|ends|ended|stop|offset)\b")


def eyes_in(text: str) -> Eyes | None:
    """Return the state of the eyes, if the text names exactly one."""
    named = [eyes for eyes, words in _WORDS.items() if words.search(condition_key(text))]
    return named[0] if len(named) == 1 else None


class EyePhases(Phases):
    """Without a plan, a marker that names the state of the eyes starts a phase of that name."""

    def __init__(self) -> None:
        super().__init__()
        self.guided = False

    def mark(self, start: float, text: str) -> None:
        self.guided |= is_planned(text)
        if not self.guided and (eyes := eyes_in(text)):
            over = _END.search(condition_key(text))
            text = ScoredPhase("", "").marker if over else ScoredPhase(eyes, eyes).marker
        super().mark(start, text)
        self.planned = self.guided  # what comes before the first annotation is still measured
