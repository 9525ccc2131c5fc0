"""Results that took long to make, kept in the cache under a digest of all that decides them."""

import functools
import hashlib
import secrets
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import msgspec


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]


def source_digest(*packages: str) -> str:
    """Of every Python file in these packages, at any depth. A wrong name raises."""
    roots = [Path(import_module(package).__path__[0]) for package in packages]
    return digest([file.read_text("utf-8") for r in roots for file in sorted(r.rglob("*.py"))])


@functools.cache
def code_key() -> str:
    """Changes with the code that fits and scores, which also versions each stored format."""
    libraries = [version(name).partition("+")[0] for name in ("torch", "scikit-learn")]
    return digest(libraries, source_digest("rtscreen_offline", "rtscreen_models"))


def write_whole(path: Path, content: bytes) -> None:
    """An interruption leaves the file as it was. Only its owner can read the new one."""
    partial = path.with_name(f".{secrets.token_hex(4)}.partial")
    try:
        partial.touch(0o600, exist_ok=False)
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def keep(path: Path, content: bytes) -> None:
    """Into the cache, behind a checksum."""
    write_whole(path, hashlib.sha256(content).digest() + content)


def kept(path: Path) -> bytes | None:
    """What `keep` wrote. None where it is gone or damaged, and must be made again."""
    try:
        stored = path.read_bytes()
    except FileNotFoundError:
        return None
    checksum, content = stored[:32], stored[32:]
    return content if hashlib.sha256(content).digest() == checksum else None
