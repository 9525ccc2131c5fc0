"""What an export calls a recording. Its file's name will not do, since that may be a person's."""

import hashlib

import numpy as np

from rtscreen.exporting.continuous import Track


def signal_label(track: Track) -> str:
    """Twelve letters and digits: the same for the same samples, and different for any others."""
    digest = hashlib.sha256()
    for _, piece in track.pieces():
        digest.update(np.ascontiguousarray(piece.T, "<f8").tobytes())
    return digest.hexdigest()[:12]
