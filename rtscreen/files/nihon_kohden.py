"""Reads Nihon Kohden through MNE: samples (.EEG), labels (.21E), date (.PNT) and notes (.LOG)."""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import accumulate, pairwise
from pathlib import Path

import mne
import numpy as np
from mne.io.nihon.nihon import _read_nihon_annotations

from rtscreen.decoding import decode
from rtscreen.errors import UserError
from rtscreen.files.damage import refusing
from rtscreen.files.discontinuities import Annotation, pauses
from rtscreen.files.ini import Ini
from rtscreen.files.mne_raw import Opened
from rtscreen.files.recording import Contents
from rtscreen.values import Array

SIGNATURES = (b"EEG-", b"QI-", b"DAE-")
_WITHOUT = {".21E": "the labels are the maker's defaults", ".LOG": "its notes are unknown"}


def read(path: Path) -> Contents:
    with path.open("rb") as file:
        if not file.read(4).startswith(SIGNATURES):
            raise UserError(
                f"{path} is not a Nihon Kohden file. If it is BrainVision's, it needs "
                f"{path.stem}.vhdr beside it."
            )
    with refusing(path):
        raw = mne.io.read_raw_nihon(path, encoding="latin1", verbose="error")
        blocks = raw._raw_extras[0]["header"]["controlblocks"][0]["datablocks"]
        firsts = list(accumulate((int(block["n_samples"]) for block in blocks), initial=0))
        address, width = int(blocks[-1]["address"]), len(raw.ch_names)
        in_last = (path.stat().st_size - address - 39 - 10 * width) // (2 * width + 2)
        labels = path.with_suffix(".21E")
        setup = Ini(labels)["system_setup"] if labels.is_file() else {}
        reference = "+".join(sorted(setup.get("systemreference", "").split(","))) or None
        # MNE takes a label with a Z in it, such as FZ, for no EEG.
        opened = Opened(path, raw, whole=firsts[-2] + in_last, reference=reference, typed=False)
        clocks = [_clock(path, int(block["address"])) for block in blocks]
        contents = opened.contents(
            _notes(path) + pauses(list(zip(firsts, clocks, strict=False)), raw.info["sfreq"]),
            [
                f"{path.stem}{suffix} is missing, so {loss}."
                for suffix, loss in _WITHOUT.items()
                if not path.with_suffix(suffix).is_file()
            ],
        )

    def values(start: int, stop: int) -> Array:  # MNE misreads a stretch that spans blocks
        edges = [start, *(first for first in firsts if start < first < stop), stop]
        return np.concatenate([contents.values(*span) for span in pairwise(edges)])

    return replace(contents, values=values) if len(blocks) > 1 else contents


def _notes(path: Path) -> list[Annotation]:
    """Return the whole log. MNE's annotations lack the notes that lie past the end."""
    if not path.with_suffix(".LOG").is_file():
        return []
    log = _read_nihon_annotations(path, "latin1")
    return [
        Annotation(onset, 0.0, str(decode(text.encode("latin1"))))
        for onset, text in zip(log["onset"], log["description"], strict=True)
    ]


def _clock(path: Path, address: int) -> float | None:
    """Return when a block began, to the second. It is written in binary-coded decimal."""
    digits = np.fromfile(path, "u1", 6, offset=address + 20).tobytes().hex()
    with suppress(ValueError):
        return (datetime.strptime(digits, "%y%m%d%H%M%S") - datetime(2000, 1, 1)).total_seconds()
    return None
