"""Tells apart the two unrelated formats that end in .cnt."""

from pathlib import Path

from rtscreen.files import ant, neuroscan
from rtscreen.files.damage import refusing
from rtscreen.files.recording import Contents


def read(path: Path) -> Contents:
    with path.open("rb") as file:
        reader = ant.read if file.read(4) in (b"RIFF", b"RF64") else neuroscan.read
    with refusing(path):
        return reader(path)
