"""What the readers had to say about a cohort's files, such as that one was cut short."""

from collections import defaultdict
from collections.abc import Sequence

from rtscreen_offline.cohorts.cohort import some
from rtscreen_offline.datasets.dataset import by_recording
from rtscreen_offline.datasets.feature_cache import CachedRecording


def reader_notices(recordings: Sequence[CachedRecording]) -> tuple[str, ...]:
    """Return each notice once. They name files, so they have no place in a bundle."""
    files: dict[str, dict[str, None]] = defaultdict(dict)
    for first, *_ in by_recording(recordings):
        if not first.info.noticed:
            continue
        for notice in first.entry.whole().contents.notices:
            files[notice][first.entry.file_name] = None
    return tuple(
        notice if all(name in notice for name in names) else f"{some(list(names))}: {notice}"
        for notice, names in files.items()
    )
