"""The one rule for visits' names.

Case, separators and leading zeros are only spelling, as in participants' codes. So is a word for
"visit" before a number: `2`, `V2` and `visit_02` are one visit.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from rtscreen.errors import UserError
from rtscreen.participants import identity


@lru_cache(1024)
def visit_key(name: str) -> str:
    """Return the form that all spellings of a visit share."""
    return re.sub(r"^(?:v|visit|ses|session) (?=\d)", "", identity(name))


def visit_name(typed: str) -> str:
    """Return a visit's name as a folder can bear it: `week-4` for `week 4`."""
    name = "-".join(typed.split())
    if not re.fullmatch(r"[^\W_][\w-]{0,39}", name):
        raise UserError(
            "a visit has a name such as baseline or 2: up to 40 letters, digits, - and _."
        )
    return name


def in_order(planned: Sequence[str], seen: Iterable[str]) -> list[str]:
    """Return the planned visits, then the others as they first appeared, but 2 before 10."""
    names: dict[str, str] = {}
    for name in (*planned, *seen):
        names.setdefault(visit_key(name), name)
    others = list(names)[len(planned) :]
    words = [re.sub(r"\d+", "", key) for key in others]

    def place(key: str) -> tuple[int, list[int]]:
        return words.index(re.sub(r"\d+", "", key)), list(map(int, re.findall(r"\d+", key)))

    return [*planned, *(names[key] for key in sorted(others, key=place))]
