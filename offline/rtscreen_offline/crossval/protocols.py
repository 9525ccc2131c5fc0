"""How a cohort is divided into folds."""

import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple, TypeAlias

import numpy as np

from rtscreen.errors import UserError
from rtscreen_offline.cohorts.cohort import Entry, some
from rtscreen_offline.datasets.feature_cache import CachedRecording

FOLDS = 5
SEGMENT_SECONDS = 15.0

Recordings: TypeAlias = tuple[CachedRecording, ...]
Unit: TypeAlias = Callable[[CachedRecording], Hashable]  # what a split keeps whole
Check: TypeAlias = Callable[[Sequence[Entry]], Iterator[str]]  # yields why a cohort is unfit


class Fold(NamedTuple):
    train: Recordings
    validation: Recordings
    test: Recordings


def person(recording: CachedRecording) -> str:
    return recording.entry.participant


def trial(recording: CachedRecording) -> tuple[str, str]:
    return _trial(recording.entry)


def _trial(entry: Entry) -> tuple[str, str]:
    """Where a cohort names no trials, each recording is one."""
    return entry.participant, entry.trial or f"{entry.file} {entry.part} {entry.span}"


def stratified_split(
    recordings: Sequence[CachedRecording], unit: Unit, seed: int, count: int = FOLDS
) -> list[Recordings]:
    """Split into up to `count` parts, stratified by the first target: label 0, 1, or both."""
    from sklearn.model_selection import StratifiedKFold  # a worker starts faster without it

    labels = defaultdict(set)
    for recording in recordings:
        labels[unit(recording)].add(recording.entry.labels[0])
    units = sorted(labels)  # type: ignore[type-var]
    if len(units) < 2:
        raise UserError(f"only {person(recordings[0])} is left to train on. Add more people.")
    strata = [min(labels[u]) if len(labels[u]) == 1 else 2 for u in units]
    count = min(count, len(units))
    if max(Counter(strata).values()) < count:  # too few for scikit-learn: assign them in turn
        order = sorted(np.random.default_rng(seed).permutation(len(units)), key=strata.__getitem__)
        parts = [order[k::count] for k in range(count)]
    else:
        with warnings.catch_warnings(action="ignore"):  # that a small stratum misses some parts
            splitter = StratifiedKFold(count, shuffle=True, random_state=seed)
            parts = [part for _, part in splitter.split(np.array(strata), strata)]
    part_of = {units[i]: k for k, part in enumerate(parts) for i in part}
    return [tuple(r for r in recordings if part_of[unit(r)] == k) for k in range(count)]


def without(recordings: Sequence[CachedRecording], *parts: Recordings) -> Recordings:
    gone = {id(recording) for part in parts for recording in part}
    return tuple(recording for recording in recordings if id(recording) not in gone)


def holding_out(
    recordings: Sequence[CachedRecording], test: Recordings, unit: Unit, seed: int
) -> Fold:
    """Make the fold that tests on `test`, and validates on a fifth of the other units."""
    rest = without(recordings, test)
    validation = stratified_split(rest, unit, seed)[0]
    return Fold(without(rest, validation), validation, test)


def _need_people(least: int, entries: Sequence[Entry]) -> Iterator[str]:
    counts = [len({e.participant for e in entries if e.labels[0] == label}) for label in (0, 1)]
    if min(counts) < least:
        yield (
            f"This protocol needs at least {least} people of each class; the cohort has "
            f"{counts[0]} with label 0 and {counts[1]} with label 1."
            + (" Try --protocol loso." if min(counts) >= 3 else "")
        )


def _need_trials(entries: Sequence[Entry]) -> Iterator[str]:
    counts = Counter(name for name, _ in set(map(_trial, entries)))
    if len({(entry.participant, entry.labels) for entry in entries}) == len(counts):
        yield (
            "Nobody's label changes between trials, so folds within a person would only recognise "
            "the person. Use --protocol grouped."
        )
    elif few := sorted(name for name, count in counts.items() if count < FOLDS):
        yield (
            f"Folds within a person need {FOLDS} trials of each; {', '.join(few[:5])} "
            f"{'has' if len(few) == 1 else 'have'} fewer. Use --protocol grouped or loso."
        )


def _need_sites(entries: Sequence[Entry]) -> Iterator[str]:
    visits = {(entry.participant, entry.site) for entry in entries}
    sites = sorted({site for _, site in visits})
    if len(sites) < 2:
        yield "Leaving one site out needs a column `site` that names two or more."
    elif nowhere := sorted(name for name, site in visits if not site):
        yield f"Leaving one site out needs everybody's site. Fill it in for {some(nowhere)}."
    elif moved := sorted(name for name, n in Counter(name for name, _ in visits).items() if n > 1):
        yield f"Leaving one site out needs each person at one site, unlike {some(moved)}."
    else:
        for site in sites:
            if any(_need_people(2, [entry for entry in entries if entry.site != site])):
                yield (
                    f"Without the site {site}, fewer than 2 people of one class are left to train "
                    "on. Each class must be recorded at two sites or more."
                )


def cyclic(recordings: Sequence[CachedRecording], seed: int) -> list[Fold]:
    parts = stratified_split(recordings, person, seed)
    pairs = zip(parts, parts[1:] + parts[:1], strict=True)
    return [Fold(without(recordings, test, after), after, test) for test, after in pairs]


def grouped(recordings: Sequence[CachedRecording], seed: int) -> list[Fold]:
    parts = stratified_split(recordings, person, seed)
    return [holding_out(recordings, test, person, seed) for test in parts]


def loso(recordings: Sequence[CachedRecording], seed: int) -> list[Fold]:
    return [holding_out(recordings, test, person, seed) for test in _by_person(recordings)]


def by_site(recordings: Sequence[CachedRecording], seed: int) -> list[Fold]:
    sites = sorted({recording.entry.site for recording in recordings})
    parts = (tuple(each for each in recordings if each.entry.site == site) for site in sites)
    return [holding_out(recordings, test, person, seed) for test in parts]


def trials(recordings: Sequence[CachedRecording], seed: int) -> list[Fold]:
    return [
        holding_out(one_person, test, trial, seed)
        for one_person in _by_person(recordings)
        for test in stratified_split(one_person, trial, seed)
    ]


def _by_person(recordings: Sequence[CachedRecording]) -> list[Recordings]:
    return [tuple(group) for _, group in groupby(sorted(recordings, key=person), person)]


def segments(recordings: Sequence[CachedRecording], seed: int) -> list[Fold]:
    pieces = [piece for recording in recordings for piece in _split_in_segments(recording)]
    return [holding_out(pieces, stratified_split(pieces, _segment, seed)[0], _segment, seed)]


def _segment(recording: CachedRecording) -> tuple[object, ...]:
    return *trial(recording), recording.info.starts[0]


def _split_in_segments(recording: CachedRecording) -> Iterator[CachedRecording]:
    starts = np.array(recording.info.starts)
    step = np.diff(starts).min(initial=SEGMENT_SECONDS)
    size = math.ceil(round(SEGMENT_SECONDS / step, 6))
    for first, length in recording.spans():
        for offset in range(first, first + length, size):
            yield recording.part(offset, min(offset + size, first + length))


class Protocol(NamedTuple):
    name: str
    description: str
    unit: Unit
    split: Callable[[Sequence[CachedRecording], int], list[Fold]]
    check: Check = partial(_need_people, FOLDS)
    optimistic: bool = False


_OPTIMISTIC = "an 80:20 split of 15 s segments, optimistic: the same people train and test"
PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("cyclic", "five stratified folds of people, the next validating", person, cyclic),
        Protocol("grouped", "five stratified folds of people, grouped validation", person, grouped),
        Protocol("loso", "one person left out at a time", person, loso, partial(_need_people, 3)),
        Protocol("site", "one site left out at a time", person, by_site, _need_sites),
        Protocol("trials", "five folds of trials within each person", trial, trials, _need_trials),
        Protocol("segments", _OPTIMISTIC, _segment, segments, optimistic=True),
    )
}


def named_protocol(name: str) -> Protocol:
    if name.lower() not in PROTOCOLS:
        raise UserError(f"there is no protocol {name}. They are: {', '.join(PROTOCOLS)}.")
    return PROTOCOLS[name.lower()]


def site_advice(protocol: Protocol, entries: Sequence[Entry]) -> Iterator[str]:
    """Offer leaving one site out, where the cohort allows it and the folds mix its sites."""
    if protocol.name in ("cyclic", "grouped", "loso") and not any(_need_sites(entries)):
        yield "Each fold trained on every site. To test on an unseen one, use --protocol site."


def transfer(tested: int) -> Protocol:
    """Return the protocol that tests on the last `tested` recordings, which are a second cohort."""

    def split(recordings: Sequence[CachedRecording], seed: int) -> list[Fold]:
        return [holding_out(recordings, tuple(recordings[-tested:]), person, seed)]

    return Protocol(
        "transfer",
        "trained on one cohort and tested on another",
        person,
        split,
        partial(_need_people, 2),
    )
