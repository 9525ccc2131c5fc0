"""Whether a model was trained on a recording, told from one-way hashes that its bundle keeps.

A recording's own fingerprint (see `duplicates`) lists patterns of rises and falls with their
places, so it never leaves the cache. A bundle gets SHA-256 hashes, cut to 64 bits, of two patterns
and the distance between them. Only a few are kept, and those of all recordings are sorted
together: nothing says where a hash was found, or in whom.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from rtscreen.bundle.archive import Bundle, read_bundle
from rtscreen.errors import UserError
from rtscreen.values import Array
from rtscreen_offline.cohorts.cohort import some
from rtscreen_offline.datasets.dataset import Dataset, by_recording
from rtscreen_offline.datasets.feature_cache import Cache, CachedRecording

HASH = np.dtype("<u8")
APART = 64  # samples between the two patterns of a hash, at least: they do not overlap
KEPT = 8  # one hash in so many
AT_LEAST = 32  # hashes of a recording, however short
TRIED = 4  # partners of each pattern of a copy, in which rounding may have made new patterns
MIN_SHARED = 3
# The SHA-256 of the weights that the first release shipped as `depression`.
FIRST_WEIGHTS = "0999ff6392eb5bc64c24c0d1a29428849b21feedf9bbd2915ad8ea7847a8c5b7"


def _hashes(fingerprint: bytes, partners: int) -> Array:
    """Pairs each pattern with the next `partners`, and returns the sorted hashes of the pairs."""
    rows = np.frombuffer(fingerprint, np.int64).reshape(-1, 2)
    patterns, places = rows[np.lexsort(rows.T)].T
    nearest = np.searchsorted(places, places + APART)
    first, second = np.arange(len(rows)).repeat(partners), nearest[:, None] + np.arange(partners)
    first, second = (side[second.ravel() < len(rows)] for side in (first, second.ravel()))
    pairs = np.column_stack((patterns[first], patterns[second], places[second] - places[first]))
    digests = (hashlib.sha256(pair).digest()[: HASH.itemsize] for pair in pairs.astype("<i8"))
    return np.unique(np.frombuffer(b"".join(digests), HASH))


def fingerprints(recordings: Iterable[CachedRecording], inherited: bytes = b"") -> bytes:
    """Returns the hashes that a bundle keeps of the recordings that it is trained on."""
    kept = [np.frombuffer(inherited, HASH)]
    for first, *_ in by_recording(list(recordings)):
        hashes = _hashes(first.info.fingerprint, 1)
        kept.append(hashes[: max(AT_LEAST, len(hashes) // KEPT)])
    return np.unique(np.concatenate(kept)).astype(HASH).tobytes()


def recognises(known: bytes, fingerprint: bytes) -> bool:
    """Whether a bundle's fingerprints hold some of a recording's signal."""
    kept, hashes = np.frombuffer(known, HASH), _hashes(fingerprint, TRIED)
    if not len(kept):
        return False
    shared = kept.take(np.searchsorted(kept, hashes), mode="clip") == hashes
    return bool(shared.sum() >= MIN_SHARED)


def with_fingerprints(bundle: Bundle, *, different_people: bool) -> Bundle:
    """Refuses a bundle without fingerprints, unless the user vouches that the people are new.

    The first release's `depression` was trained on the same recordings as today's.
    """
    if len(bundle.fingerprints) % HASH.itemsize:
        raise UserError(f"the fingerprints of {bundle.name} are damaged. Copy or train it again.")
    if bundle.manifest.fingerprinted:
        return bundle
    if hashlib.sha256(bundle.weights).hexdigest() == FIRST_WEIGHTS:
        ours = read_bundle("depression")
        manifest = structs.replace(bundle.manifest, fingerprinted=ours.manifest.fingerprinted)
        return bundle._replace(manifest=manifest, fingerprints=ours.fingerprints)
    if not different_people:
        raise UserError(
            f"{bundle.name} comes from a release that kept no fingerprints of its training "
            "recordings, so people whom it has seen cannot be left out. Train it again or, if "
            "none of these people was among them, say --different-people."
        )
    return bundle


def unseen(
    dataset: Dataset, bundle: Bundle, *, at_least: int, whole_people: bool = True
) -> tuple[Dataset, list[str]]:
    """Returns the dataset less what the bundle was trained on, and the people concerned.

    With `whole_people`, one such recording takes all of its person's rows with it. It is an
    error if no target is then left with `at_least` people of each class.
    """
    recordings = list(dataset.recordings)
    present = {recording.entry for recording in recordings}
    # A duplicate that was left out gives its person away too.
    if dropped := [entry for entry in dataset.cohort.entries if entry not in present]:
        recordings += map(Cache(dataset.recipe).recording, dropped)
    seen = [
        recording.entry
        for group in by_recording(recordings)
        if recognises(bundle.fingerprints, group[0].info.fingerprint)
        for recording in group
    ]
    people = sorted({entry.participant for entry in seen})
    kept = tuple(
        recording
        for recording in dataset.recordings
        if not (recording.entry.participant in people if whole_people else recording.entry in seen)
    )
    if not people:
        return dataset, people
    return without_trained(dataset, kept, people, other=False, at_least=at_least), people


def without_trained(
    dataset: Dataset,
    kept: tuple[CachedRecording, ...],
    people: Sequence[str],
    *,
    other: bool,
    at_least: int,
) -> Dataset:
    """Keep only `kept`, or refuse. The model saw `people` in these recordings, or `other` ones."""
    one, many = ("another", "other recordings") if other else ("a", "recordings")
    sizes = [_smaller_class(kept, target) for target in range(len(dataset.recipe.targets))]
    if min(sizes) < 1 or max(sizes) < at_least:
        raise UserError(
            f"the model was trained on {many} of {len(people)} of the people in "
            f"{dataset.cohort.name}: {some(people)}. Without them a class has {min(sizes)}, and "
            f"it takes {at_least}. Use people whom the model has not seen."
        )
    reasons = (f"The model was trained on {one} recording of {code}." for code in people)
    return replace(dataset, recordings=kept, left_out=(*dataset.left_out, *reasons))


def _smaller_class(recordings: Iterable[CachedRecording], target: int) -> int:
    labelled = {(r.entry.participant, r.entry.labels[target]) for r in recordings}
    return min(sum(label == wanted for _, label in labelled) for wanted in (0, 1))


def provenance_cautions(bundle: Bundle, seen: Sequence[str]) -> list[str]:
    """Returns cautions for a model's card. They name nobody."""
    cautions = []
    if seen:
        cautions.append(f"People with recordings left out, as already trained on: {len(seen)}.")
    if not bundle.manifest.fingerprinted:
        cautions.append(
            "It could not be checked that these people were new to the model, which lacks "
            "fingerprints of its training recordings. If they were not, the results are too good."
        )
    return cautions
