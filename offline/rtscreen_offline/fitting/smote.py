"""SMOTE: synthetic windows between real ones of the rarer labels, for training sets only."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.fitting.recordings import InMemoryRecording

NEIGHBOURS = 5


def oversampled(recordings: Sequence[CachedRecording], seed: int) -> list[InMemoryRecording]:
    """Adds synthetic windows until each combination of labels is as common as the commonest."""
    from imblearn.over_sampling import SMOTE  # a second of imports that few recipes need

    real = list(map(InMemoryRecording, recordings))
    examples = {recording.entry.labels: recording for recording in recordings}
    kind_of = {labels: kind for kind, labels in enumerate(examples)}
    kinds = np.repeat([kind_of[r.entry.labels] for r in real], list(map(len, real)))
    counts = Counter(kinds.tolist())
    most = max(counts.values())
    rare = {kind: most for kind, count in counts.items() if 1 < count < most}
    if not rare:
        return real
    rows = np.concatenate([recording.rows for recording in real])
    spread = rows.std(axis=0) + np.float32(1e-6)  # or the largest features choose the neighbours
    neighbours = min(NEIGHBOURS, *(counts[kind] - 1 for kind in rare))
    sampler = SMOTE(sampling_strategy=rare, random_state=seed, k_neighbors=neighbours)
    new, new_kinds = (part[len(rows) :] for part in sampler.fit_resample(rows / spread, kinds))
    like = list(examples.values())
    return real + [InMemoryRecording(like[kind], new[new_kinds == kind] * spread) for kind in rare]
