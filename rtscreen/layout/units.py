"""Units as makers spell them."""

import re
from functools import lru_cache

COUNTS = "counts"
_PREFIXES = {"": 1e6, "m": 1e3, "milli": 1e3, "n": 1e-3, "nano": 1e-3}
# '?' and U+FFFD are what is left of a micro sign that met the wrong encoding.
_PREFIXES |= dict.fromkeys(("u", "µ", "μ", "âµ", "micro", "?", "\ufffd"), 1.0)
_EXPONENTS = {"0": 1e6, "-3": 1e3, "-6": 1.0, "-9": 1e-3}  # of a volt, as mne-lsl writes them


@lru_cache(64)
def microvolts(unit: str) -> float | None:
    """Return the microvolts in one `unit`, or None if it is not a voltage."""
    text = unit.strip().lower()
    if match := re.fullmatch(r"(\S*?)[\s-]?v(olts?)?", text):
        return _PREFIXES.get(match[1])
    return _EXPONENTS.get(text)
