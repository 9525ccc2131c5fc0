"""The one rule for participants' codes.

A code is its letters and its numbers, in order. Case, separators, leading zeros and BIDS's `sub-`
are only spelling: `P01`, `p1` and `sub-P-01` are one person. A separator between digits parts two
numbers, so `P1-1` is not `P11`.
"""

import re
from functools import lru_cache
from unicodedata import normalize

from rtscreen.errors import UserError

_SEPARATORS = r"\s_./:#\-\u00ad\u200b-\u2015\u2212\ufeff"


def check_code(code: str | None) -> None:
    """Refuse a code that could be a person's name, since it is written into the session."""
    if code is not None and not re.fullmatch(r"(?=.*\d)[\w-]{1,32}", code, re.ASCII):
        raise UserError(
            "--participant is a code such as P017, never a name: up to 32 letters, digits, "
            "- and _, with at least one digit."
        )


def identity(code: str) -> str:
    """Return the form that all spellings of a code share: `p 1` for `P-01`. Models hash it."""
    return " ".join(part.lstrip("0") or "0" if part.isdecimal() else part for part in _parts(code))


def same_person(a: str, b: str) -> bool:
    return identity(a) == identity(b)


def run_together(code: str) -> str:
    """Return the code without its separators: `p11` for both `P1-1` and `P11`."""
    return "".join(_parts(code))


def confusable(a: str, b: str) -> bool:
    """Return whether two different codes may be one code with a separator left out."""
    return run_together(a) == run_together(b) and len(_parts(a)) != len(_parts(b))


@lru_cache(4096)
def _parts(code: str) -> tuple[str, ...]:
    text = normalize("NFKC", code).casefold().strip()
    text = re.sub(rf"^sub(?:[{_SEPARATORS}]+|(?=\d))", "", text)
    text = re.sub(r"^(\d+)\.0$", r"\1", text)  # a whole number, from a column of floats
    parts = (re.sub(f"[{_SEPARATORS}]", "", part) for part in re.findall(r"\d+|\D+", text))
    return tuple(part for part in parts if part)
