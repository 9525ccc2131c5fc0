"""A cohort made ready for a recipe: its features cached, its duplicates out, its faults listed."""

from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from rtscreen.errors import UserError
from rtscreen_offline.cache import Take, recipe_key, take
from rtscreen_offline.cohorts.cohort import Cohort
from rtscreen_offline.duplicates import duplicate_pairs
from rtscreen_offline.progress import track
from rtscreen_offline.recipe import Recipe


@dataclass(frozen=True)
class Dataset:
    cohort: Cohort
    takes: tuple[Take, ...]
    left_out: tuple[str, ...]  # each names a file and the reason
    duplicates: int


def prepare(cohort: Cohort, recipe: Recipe) -> Dataset:
    """Raises one error that lists every problem of the cohort."""
    problems, takes, left_out = list(cohort.problems), [], []
    with threadpool_limits(1):
        key = recipe_key(recipe)
        for entry in track(cohort.entries, "Features", len(cohort.entries)):
            try:
                found = take(entry, recipe, key)
            except (UserError, OSError) as error:
                problems.append(f"{entry.file.name}: {error}")
                continue
            if len(found):
                takes.append(found)
            else:
                left_out.append(f"{entry.file.name} has no usable window.")
    if problems:
        raise UserError("\n  ".join([f"the cohort {cohort.name} cannot be used:", *problems]))
    dropped = set()
    for first, second in duplicate_pairs([found.facts.fingerprint for found in takes]):
        one, other = takes[first].entry, takes[second].entry
        agree = one.labels == other.labels
        dropped |= {second} if agree else {first, second}
        left_out.append(
            f"{other.file.name} holds the same signal as {one.file.name}"
            + ("." if agree else ", under another label: both are left out.")
        )
    kept = tuple(found for position, found in enumerate(takes) if position not in dropped)
    return Dataset(cohort, kept, tuple(left_out), len(dropped))
