"""The rows that every view is made of."""

from rich.rule import Rule
from rich.text import Text

from rtscreen.escaping import printable


def line(*parts: str | tuple[str, str]) -> Text:
    """Join texts and (text, style) pairs into a row. Markup and escapes have no effect."""
    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    safe = ((printable(text), style) for text, style in pairs)
    return Text.assemble(*safe, no_wrap=True, overflow="ellipsis")


def heading(title: str) -> Rule:
    return Rule(line((title, "bold")), align="left", style="dim")
