"""Results that took long to make, cached under a hash of all that decides them."""

import functools
import hashlib
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import msgspec

from rtscreen.atomic import write_whole


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]


def source_digest(*packages: str) -> str:
    """Hashes every Python file in these packages, at any depth. A wrong name raises."""
    roots = [Path(import_module(package).__path__[0]) for package in packages]
    return digest([file.read_text("utf-8") for r in roots for file in sorted(r.rglob("*.py"))])


@functools.cache
def code_key(*, torch: bool = False) -> str:
    """Changes with the code that fits and scores, which also versions each stored format."""
    libraries = ("scikit-learn", "torch") if torch else ("scikit-learn",)
    versions = [version(name).partition("+")[0] for name in libraries]
    return digest(versions, source_digest("rtscreen_offline", "rtscreen_models"))


def file_digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def keep(path: Path, content: bytes) -> None:
    """Writes a cache file that starts with a checksum of its content."""
    write_whole(path, hashlib.sha256(content).digest() + content)


def kept(path: Path) -> bytes | None:
    """Reads what `keep` wrote. Returns None if the file is missing or damaged."""
    try:
        stored = path.read_bytes()
    except FileNotFoundError:
        return None
    checksum, content = stored[:32], stored[32:]
    return content if hashlib.sha256(content).digest() == checksum else None
