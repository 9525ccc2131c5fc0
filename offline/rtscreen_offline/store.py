"""Results that took long to make, kept in the cache under a digest of all that decides them."""

import functools
import hashlib
import secrets
from importlib.metadata import version
from pathlib import Path

import msgspec

import rtscreen_models


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:32]


@functools.cache
def code_key() -> str:
    """Changes with the code that fits and scores, which also versions each stored format."""
    sources = sorted(Path(__file__).parent.glob("*.py"))
    sources += sorted(Path(rtscreen_models.__file__).parent.rglob("*.py"))
    libraries = [version(name).partition("+")[0] for name in ("torch", "scikit-learn")]
    return digest(libraries, [source.read_text("utf-8") for source in sources])


def write_whole(path: Path, content: bytes) -> None:
    """An interruption leaves the file as it was."""
    partial = path.with_name(f".{secrets.token_hex(4)}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
