"""Tells a study what rests on its people, and asks it whom a bundle was trained on.

A bundle's fingerprints know only the recordings that it saw. The study also knows those people's
other visits.
"""

from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from rtscreen.bundle.archive import Bundle, bundle_digest
from rtscreen.studies.folder import SESSIONS
from rtscreen.studies.records import UseKind
from rtscreen.studies.study import Study
from rtscreen_offline.datasets.dataset import Dataset
from rtscreen_offline.datasets.provenance import without_trained


def remember(kind: UseKind, path: Path, dataset: Dataset) -> None:
    for folder, people in _people(dataset).items():
        Study(folder).record_use(kind, path, people)


def remember_bundle(
    path: Path, bundle: Bundle, dataset: Dataset, origin: Bundle | None, *, trained: bool
) -> None:
    """Record who trained the bundle: its origin's people, and this dataset if `trained`."""
    for folder, people in _people(dataset).items():
        study = Study(folder)
        codes = (people if trained else set()) | (_trained(study, origin) if origin else set())
        if codes:
            study.record_use(
                "bundle", path, codes, f"{bundle_digest(path)} {_model_digest(bundle)}"
            )


def untrained(
    dataset: Dataset, bundle: Bundle, seen: Sequence[str], *, at_least: int
) -> tuple[Dataset, list[str]]:
    """Return the dataset less the people who trained the bundle, and them with those `seen`."""
    people = sorted(
        code for at, own in _people(dataset).items() for code in own & _trained(Study(at), bundle)
    )
    if not people:
        return dataset, list(seen)
    kept = tuple(each for each in dataset.recordings if each.entry.participant not in people)
    rest = without_trained(dataset, kept, people, other=True, at_least=at_least)
    return rest, [*seen, *people]


def _model_digest(bundle: Bundle) -> str:
    """Unlike the file's digest, it is the same after `validate` has added a set-up."""
    return sha256(bundle.graph).hexdigest()


def _trained(study: Study, bundle: Bundle) -> set[str]:
    digest = _model_digest(bundle)
    uses = (use for use in study.uses() if use.kind == "bundle" and digest in use.digest.split())
    return {code for use in uses for code in use.participants}


def _people(dataset: Dataset) -> dict[Path, set[str]]:
    """Go by folder, since an evaluation on a second cohort may rename people."""
    people = defaultdict(set)
    for entry in (recording.entry for recording in dataset.recordings):
        if entry.study:
            people[entry.study].add(entry.file.relative_to(entry.study / SESSIONS).parts[0])
    return people
