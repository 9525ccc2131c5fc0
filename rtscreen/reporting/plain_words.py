"""Keeps a message's technical sentences for the report's last pages."""

import re

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`])")
_TECHNICAL = re.compile(r"`|(?<![\w-])--[a-z]|\w [=<] |\de-\d")  # code, an option, a statistic


def plain(message: str) -> str:
    """Return the sentences that name no option, setting or p-value."""
    return " ".join(s for s in _SENTENCE_END.split(message) if not _TECHNICAL.search(s))
