"""Escapes users' text, so that a terminal or a spreadsheet shows it and does not run it."""


def printable(text: str) -> str:
    """Replace the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() else "\ufffd" for character in text)


def cell(text: str) -> str:
    """Return `text` as a CSV cell that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
