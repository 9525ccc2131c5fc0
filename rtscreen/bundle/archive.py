"""Reading and writing bundles."""

import hashlib
import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple

import msgspec

from rtscreen.atomic import atomic_path
from rtscreen.bundle.manifest import FORMAT, Manifest, Setup
from rtscreen.errors import UserError

SUFFIX = ".rtmodel"
SHIPPED = Path(__file__).parents[1] / "shipped"
MAX_BYTES = 2**30  # unpacked
MANIFEST, GRAPH, WEIGHTS = "manifest.json", "model.onnx", "weights.safetensors"
FINGERPRINTS = "fingerprints.bin"


class Bundle(NamedTuple):
    name: str
    manifest: Manifest
    graph: bytes
    weights: bytes
    fingerprints: bytes = b""  # one-way hashes, by which its training recordings are recognised


class _Versioned(msgspec.Struct):
    format: int


def shipped() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob(f"*{SUFFIX}"))


def _file_of(model: str | Path) -> Path:
    path = SHIPPED / f"{model}{SUFFIX}" if model in shipped() else Path(model)
    if not path.is_file():
        raise UserError(
            f"there is no model {model}. Give a {SUFFIX} file (`rtscreen train` makes one), "
            f"or one of: {', '.join([*shipped(), 'none'])}."
        )
    return path


def bundle_digest(model: str | Path) -> str:
    """Return the SHA-256 of a bundle's file, which identifies it under any name."""
    with _file_of(model).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_bundle(model: str | Path) -> Bundle:
    """Read a bundle, given a shipped model's name or a path."""
    path = _file_of(model)
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise UserError(f"{path} unpacks to more than the limit of {MAX_BYTES >> 20} MiB.")
            text = archive.read(MANIFEST)
            if (version := msgspec.json.decode(text, type=_Versioned).format) > FORMAT:
                raise UserError(
                    f"{path} is a newer bundle (format {version}; this rtscreen reads up to "
                    f"{FORMAT}). Upgrade rtscreen."
                )
            manifest = msgspec.json.decode(text, type=Manifest)
            manifest = _with_amplifier_ranges(manifest)
            prints = archive.read(FINGERPRINTS) if version > 1 else b""
            return Bundle(path.stem, manifest, archive.read(GRAPH), archive.read(WEIGHTS), prints)
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, RuntimeError, EOFError) as error:
        raise UserError(
            f"{path} is damaged, or no rtscreen bundle ({error}). Copy or train it again."
        ) from error


def _with_amplifier_ranges(manifest: Manifest) -> Manifest:
    """Complete the ranges of a set-up that was stored before the amplifier had any.

    They describe a cohort's signal, not a model. Where those that it has are exactly a shipped
    set-up's, it is that cohort, and the shipped one has the rest.
    """
    if not any(map(lacks_amplifier, manifest.setups)):
        return manifest
    known = [s.signal_ranges for name in shipped() for s in read_bundle(name).manifest.setups]
    setups = list(manifest.setups)
    for at, setup in enumerate(setups):
        for ranges in known:
            if lacks_amplifier(setup) and setup.signal_ranges.items() <= ranges.items():
                setups[at] = msgspec.structs.replace(setup, signal_ranges=ranges)
    return msgspec.structs.replace(manifest, setups=tuple(setups))


def lacks_amplifier(setup: Setup) -> bool:
    """Whether its check on the signal is blind to the amplifier, as in a bundle of format 1."""
    return bool(setup.signal_ranges) and "floor" not in setup.signal_ranges


def refuse_existing(path: Path) -> None:
    """Refuse to overwrite a bundle. Call this before training, so that no work is wasted."""
    if path.exists():
        raise UserError(f"{path} exists already. Delete it, or give another --out.")


def write_bundle(path: Path, bundle: Bundle) -> None:
    """Write whole or not at all. Equal bundles give equal bytes."""
    manifest = msgspec.structs.replace(bundle.manifest, format=FORMAT)
    members = {
        MANIFEST: msgspec.json.format(msgspec.json.encode(manifest)),
        GRAPH: bundle.graph,
        WEIGHTS: bundle.weights,
        FINGERPRINTS: bundle.fingerprints,
    }
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(path) as temporary:
        temporary.unlink()  # a bundle is for sharing, so it gets the usual permissions
        with zipfile.ZipFile(temporary, "w") as archive:
            for name, data in members.items():
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
