"""Places markers whose stamps lie outside the EEG's, as those of another clock do."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rtscreen.files.recording import Contents
from rtscreen.layout.chunk import Marker
from rtscreen.values import Array

STEP_BACK = 0.5  # seconds; a smaller one is jitter
OTHER_CLOCK = 60.0  # seconds outside the EEG, beyond which a marker is not on its clock
WRITTEN_WITHIN = 2.0  # seconds; LabRecorder writes each stream twice a second
BLOCK = 2**14  # stamps read at a time


class MarkerStream(NamedTuple):
    markers: list[Marker]
    written_after: Array  # for each, the samples of EEG that precede it in the file


def with_markers(contents: Contents, streams: list[MarkerStream]) -> Contents:
    markers, notices = [m for stream in streams for m in stream.markers], list(contents.notices)
    stamps = contents.stamps
    if markers and stamps and contents.samples and not contents.header.layout:
        starts = range(0, contents.samples, BLOCK)
        ends = np.array([_ends(stamps(at, min(at + BLOCK, contents.samples))) for at in starts])
        first, last = np.nanmin(ends), np.nanmax(ends)

        def off(marker: Marker) -> float:
            return float(max(first - marker.stamp, marker.stamp - last))

        total, markers = len(markers), []
        for stream in streams:
            far = all(off(marker) > OTHER_CLOCK for marker in stream.markers)
            if shift := _shift(contents, stream) if far else 0.0:
                notices.append(
                    f"{len(stream.markers)} markers are on another clock. They are placed by "
                    "when the recorder wrote them, which may be a second off."
                )
            shifted = (marker._replace(stamp=marker.stamp + shift) for marker in stream.markers)
            markers += [marker for marker in shifted if off(marker) <= OTHER_CLOCK]
        if lost := total - len(markers):
            notices.append(
                f"{lost} markers are left out: their stamps are far outside the EEG's, "
                "as those of another clock are."
            )
        if moved := sum(off(marker) > STEP_BACK for marker in markers):
            notices.append(
                f"{moved} markers from before or after the EEG are put at its nearest end."
            )
    return replace(contents, markers=sorted(markers, key=lambda m: m.stamp), notices=notices)


def _ends(stamps: Array) -> Array:
    """Return the earliest and the latest stamp, passing over one at each end that may be wild."""
    return np.sort(stamps)[[1, -2] if len(stamps) > 2 else [0, -1]]


def _shift(contents: Contents, stream: MarkerStream) -> float:
    """Return the seconds from the stream's clock to the EEG's, or 0 where the file cannot tell.

    A recorder writes what has just arrived, so each chunk of markers follows the EEG of its time.
    """
    latest = dict(zip(stream.written_after.tolist(), stream.markers, strict=False))
    shifts = [
        float(contents.stamps(after - 1, after)[0]) - marker.stamp
        for after, marker in latest.items()
        if contents.stamps and 0 < after < contents.samples
    ]
    return min(shifts) if len(shifts) > 1 and np.ptp(shifts) <= WRITTEN_WITHIN else 0.0
