"""A cohort made ready for a recipe: its features cached, its duplicates out, its faults listed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import msgspec
from threadpoolctl import threadpool_limits

from rtscreen.errors import UserError
from rtscreen.layout.header import SIMULATOR
from rtscreen_offline.cohorts.cohort import NAMED, Cohort, Entry, some
from rtscreen_offline.datasets.duplicates import duplicate_pairs
from rtscreen_offline.datasets.feature_cache import Cache, CachedRecording
from rtscreen_offline.datasets.montage import fit_montage
from rtscreen_offline.forks import cached_ahead
from rtscreen_offline.recipes.recipe import Recipe


@dataclass(frozen=True)
class Dataset:
    cohort: Cohort
    recordings: tuple[CachedRecording, ...]
    left_out: tuple[str, ...]  # each names a file and the reason
    duplicates: int
    recipe: Recipe  # with the cohort's own targets and electrodes, where it takes them
    workers: int | None = None  # how many processes may read its files; None is one to a core
    unfit: int = 0  # how many of `left_out` are neither duplicates nor already trained on


def prepare(
    cohort: Cohort,
    recipe: Recipe,
    check: Callable[[Sequence[Entry]], Iterable[str]] = lambda entries: (),
    workers: int | None = None,
) -> Dataset:
    """Caches the features. One error lists every problem of the cohort, with those of `check`."""
    recipe = msgspec.structs.replace(recipe, targets=cohort.targets or recipe.targets)
    recipe, cautions = fit_montage(recipe, cohort.entries)
    cohort = replace(cohort, cautions=(*cohort.cautions, *cautions))
    recordings, left_out = [], list(cohort.left_out)
    faulty: dict[str, dict[str, None]] = defaultdict(dict)  # file names, by fault
    with threadpool_limits(1):
        cache = Cache(recipe)
        for entry in cached_ahead(
            cohort.entries, cache.recording, lambda e: e.file, "Features", workers
        ):
            try:
                if not entry.file.exists():
                    raise UserError(f"there is no such file in {entry.file.parent.absolute()}.")
                whole = cache.recording(entry)
                parts = whole.by_phase(recipe.graph.seconds)
            except (UserError, OSError) as error:
                faulty[str(error)][entry.file_name] = None
                continue
            if len(whole):
                recordings += parts
            else:
                why = ", ".join(f"{reason}: {n}" for reason, n in whole.info.unusable.items())
                left_out.append(f"{entry.name} has no usable window ({why or 'it is too short'}).")
    rows = cohort.entries
    cohort = replace(cohort, entries=tuple(recording.entry for recording in recordings))
    cohort = cohort if faulty else cohort.in_condition()
    chosen = set(cohort.entries)
    recordings = [recording for recording in recordings if recording.entry in chosen]
    copies = list(_copies(recordings))
    dropped = {id(recording) for _, copied in copies for recording in copied}
    kept = tuple(recording for recording in recordings if id(recording) not in dropped)
    unfit = len(left_out)
    left_out += [reason for reason, _ in copies]
    # While files are at fault, their labels still count: mending the files may be enough.
    entries = rows if faulty else [recording.entry for recording in kept]
    labelled = [entry for entry in entries if entry.labels]
    labelling = [*_label_problems(labelled, recipe), *check(labelled)] if labelled else []
    if not entries:
        labelling.append("It has no usable recording.")
    problems = [
        *dict.fromkeys(cohort.problems),
        *(f"{some(list(names))}: {fault}" for fault, names in faulty.items()),
        *labelling,
        *(left_out[:NAMED] if labelling else ()),
    ]
    if len({recording.info.layout.calibrated for recording in kept}) > 1:
        problems.append("Some files are in volts and some in raw counts. Train on one kind.")
    if problems:
        raise UserError("\n  ".join([f"the cohort {cohort.name} cannot be used:", *problems]))
    layouts = (recording.info.layout for recording in kept)
    if any(layout.simulated or layout.device == SIMULATOR for layout in layouts):
        cohort = replace(cohort, simulated=True, credit="Simulated: it says nothing about anybody.")
    return Dataset(cohort, kept, tuple(left_out), len(dropped), recipe, workers, unfit)


def _label_problems(entries: Sequence[Entry], recipe: Recipe) -> Iterator[str]:
    for place, target in enumerate(recipe.targets):
        labels = defaultdict(set)
        for entry in entries:
            labels[entry.participant].add(entry.labels[place])
        if len(classes := set().union(*labels.values())) < 2:
            yield f"It has one class: every label of {target.name} is {classes.pop()}."
        mixed = [person for person, given in labels.items() if len(given) > 1]
        visits = list(dict.fromkeys(entry.visit for entry in entries if entry.visit))
        if mixed and target.kind == "trait" and visits:
            yield (
                f"The label {target.name} changes between the visits of {some(mixed)}. For "
                f"verdicts, take one visit of each person, as with --visit {visits[0]}. To learn "
                f"from all visits, without verdicts, give --target {target.name}:state."
            )
        elif mixed and target.kind == "trait":
            yield (
                f"{target.name} is a trait, but {some(mixed)} have both of its labels. Mend them, "
                f"or say that it is a state, with --target {target.name}:state."
            )


def by_recording(recordings: Sequence[CachedRecording]) -> list[list[CachedRecording]]:
    """Groups the parts that come from the same recording, such as its phases or spans."""
    groups = defaultdict(list)
    for recording in recordings:
        groups[recording.entry.file.resolve(), recording.entry.part].append(recording)
    return list(groups.values())


def _copies(recordings: Sequence[CachedRecording]) -> Iterator[tuple[str, list[CachedRecording]]]:
    """Yields the recordings that duplicate others, each group with the reason to leave it out."""
    groups = by_recording(recordings)
    prints = [group[0].info.fingerprint for group in groups]
    pairs = [(groups[first], groups[second]) for first, second in duplicate_pairs(prints)]
    pairs += [
        ([a], [b])
        for group in groups
        for a, b in combinations(group, 2)
        if a.skipped < b.skipped + len(b) and b.skipped < a.skipped + len(a)
    ]
    for one, other in pairs:
        reason = f"{other[0].entry.name} holds the same signal as {one[0].entry.name}"
        if [part.entry.labels for part in one] == [part.entry.labels for part in other]:
            yield f"{reason}.", other
        else:
            yield f"{reason}, under another label: both are left out.", one + other
