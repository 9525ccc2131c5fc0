"""Reads headers that are made of `[Section]` and `key=value` lines."""

from collections import defaultdict
from pathlib import Path

from rtscreen.decoding import decode
from rtscreen.layout.resolve import check_header_size


class Ini:
    """Unlike configparser, it accepts the free text and the repeated keys of real headers."""

    def __init__(self, path: Path, limited: bool = True) -> None:
        if limited:
            check_header_size(path.name, path.stat().st_size)
        self.lines: dict[str, list[str]] = defaultdict(list)  # by section, in lower case
        section = ""
        self.sections: set[str] = set()  # empty ones too
        lines = str(decode(path.read_bytes())).split("\n")
        self.unended = lines[-1].strip()  # a last line without its line break, which may be cut
        for line in map(str.strip, lines):
            if line.startswith("[") and line.endswith("]"):
                section = line[1:-1].lower()
                self.sections.add(section)
            elif line and not line.startswith(";"):
                self.lines[section].append(line)

    def pairs(self, section: str) -> list[tuple[str, str]]:
        parts = (line.partition("=") for line in self.lines[section])
        return [(key.strip(), value.strip()) for key, equals, value in parts if equals]

    def __getitem__(self, section: str) -> dict[str, str]:
        """Return a section's values, by their keys in lower case."""
        return {key.lower(): value for key, value in self.pairs(section)}
