"""Tells a mistyped code from a new participant's. `P018` after `P017` is simply the next person."""

import re
from collections import Counter
from collections.abc import Sequence

from rtscreen.participants import confusable, identity, run_together

LOOKALIKES = str.maketrans("oilsbz", "011582")
LEAP = 5  # past the highest number so far, by which beds and no-shows may skip ahead


def slip(code: str, known: Sequence[str]) -> tuple[str, str] | None:
    """Return the known code that an unknown one may be a slip for, and the kind of slip."""
    typed, pattern = run_together(code), pattern_of(code)
    alike = [other for other in known if pattern_of(other) == pattern]
    if alike and _follows(code, alike):
        return None
    for other in reversed(known):
        meant = run_together(other)
        if typed != meant and typed.translate(LOOKALIKES) == meant.translate(LOOKALIKES):
            return other, "a letter that looks like a digit"
        if confusable(code, other):
            return other, "a separator"
    for other in reversed(alike):
        if kind := _digit_slip(typed, run_together(other)):
            return other, kind
    for other in () if alike else reversed(known):
        if _numbers(other) == _numbers(code):
            return other, "its letters"
    patterns = Counter(map(pattern_of, known))
    for usual, count in () if alike else patterns.most_common(1):
        if count > 1 and 2 * count > len(known):
            last = next(other for other in reversed(known) if pattern_of(other) == usual)
            return last, "its letters"
    return None


def short_for(code: str, known: Sequence[str]) -> str | None:
    """Return another person's code that a known one may be a slip for: `P017` for `P01`."""
    typed = run_together(code)
    if any(typed == run_together(other) for other in known):
        return None
    others = (other for other in reversed(known) if identity(other) != identity(code))
    return next((other for other in others if _digit_slip(typed, run_together(other))), None)


def pattern_of(code: str) -> str:
    """Return a code without its numbers: `p #` for `P017`."""
    return re.sub(r"\d+", "#", identity(code))


def _numbers(code: str) -> list[int]:
    return [int(part) for part in identity(code).split() if part.isdecimal()]


def _follows(code: str, alike: Sequence[str]) -> bool:
    """Whether its last number is close to one that is in use, as in any numbered series."""
    *series, number = _numbers(code)
    others = (_numbers(other) for other in alike)
    near = any(rest == series and abs(number - last) <= LEAP for *rest, last in others)
    widths = {len(run_together(other)) for other in alike}
    padded = any(re.search(r"(?<!\d)0\d", other) for other in alike)
    return near and (not padded or len(run_together(code)) >= min(widths))


def _digit_slip(typed: str, meant: str) -> str | None:
    for at in range(len(meant)):
        if typed == meant[:at] + meant[at + 1 :]:
            return "a dropped digit"
        if typed == meant[: at + 1] + meant[at:]:
            return "a doubled digit"
        if typed == meant[:at] + meant[at : at + 2][::-1] + meant[at + 2 :]:
            return "two swapped digits"
    return None
