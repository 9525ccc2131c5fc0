"""Other people's text, made safe to show."""


def printable(text: str) -> str:
    """`text` without the control characters that a terminal would obey."""
    return "".join(character if character.isprintable() else "\ufffd" for character in text)


def cell(text: str) -> str:
    """`text` as a CSV cell that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
