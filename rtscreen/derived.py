"""Ties what is cached to the recordings that it came from, so that it can go when they do."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from rtscreen.atomic import write_whole
from rtscreen.user_dirs import cache_folder

SOURCES = ".sources"  # the suffix of the list of tags beside what several recordings gave
_LENGTH = 16


def tag(digest: bytes) -> str:
    """Return how the cached files of a recording begin, from the SHA-256 of its largest file."""
    return digest.hex()[:_LENGTH]


def tagged(source_key: str, name: str) -> str:
    """Return `name` for a file that is made from the cached features with that key."""
    return f"{source_key[:_LENGTH]}-{name}"


def note_sources(path: Path, source_keys: Iterable[str]) -> None:
    """Say which cached features gave `path`, and the files that differ from it only in suffix."""
    tags = sorted({key[:_LENGTH] for key in source_keys})
    write_whole(path.with_suffix(SOURCES), " ".join(tags).encode())


def cached_from(files: Iterable[Path]) -> list[Path]:
    """Return the features, spectra and folds in the cache that come from any of these files."""
    tags = set(map(_tag_of, files))
    own = (path for kind in ("features", "spectra") for path in cache_folder(kind).iterdir())
    return [*(path for path in own if path.name[:_LENGTH] in tags), *_folds(tags)]


def _tag_of(path: Path) -> str:
    with path.open("rb") as file:
        return tag(hashlib.file_digest(file, "sha256").digest())


def _folds(tags: set[str]) -> Iterator[Path]:
    for listed in cache_folder("folds").glob(f"*{SOURCES}"):
        if not tags.isdisjoint(listed.read_text("ascii").split()):
            yield from (path for path in listed.parent.glob(f"{listed.stem}.*") if path != listed)
            yield listed
