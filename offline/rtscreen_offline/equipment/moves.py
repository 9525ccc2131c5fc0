"""How far each change moved people's scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rtscreen.bundle.metrics import Challenge, Move
from rtscreen.values import Array
from rtscreen_offline.equipment.changes import changes
from rtscreen_offline.equipment.excerpts import Excerpt
from rtscreen_offline.recipes.recipe import Recipe


class Rescored(NamedTuple):
    excerpt: Excerpt
    means: Array  # (1 + changes, targets): the mean score of each repeat


def rescored(excerpts: Sequence[Excerpt], settled: Array) -> list[Rescored]:
    """Average `settled`, the scores of the excerpts' windows in order, by repeat."""
    ends = np.cumsum([len(excerpt.recording) for excerpt in excerpts])
    return [
        Rescored(excerpt, part.reshape(1 + len(excerpt.changes), -1, part.shape[1]).mean(axis=1))
        for excerpt, part in zip(excerpts, np.split(settled.astype(float), ends[:-1]), strict=True)
    ]


def challenges(rows: Sequence[Rescored], recipe: Recipe) -> dict[str, Challenge]:
    """Summarise the moves, by target."""
    if not rows:
        return {}
    windows = np.mean([row.excerpt.recording.info.stretches[0] for row in rows])
    seconds = round(float(windows) * recipe.graph.seconds, 1)
    people = len({row.excerpt.recording.entry.participant for row in rows})
    results = {}
    for place, target in enumerate(recipe.targets):
        moves = {c.name: _move(c.name, rows, place, target.threshold) for c in changes()}
        made = [move for move in moves.values() if move]
        left_out = [name for name, move in moves.items() if not move]
        results[target.name] = Challenge(people, seconds, made, left_out)
    return results


def _move(name: str, rows: Sequence[Rescored], place: int, threshold: float) -> Move | None:
    rows = [row for row in rows if name in row.excerpt.changes]
    if not rows:
        return None
    before = np.array([row.means[0, place] for row in rows])
    after = np.array([row.means[1 + row.excerpt.changes.index(name), place] for row in rows])
    labels = np.array([sum(row.excerpt.recording.entry.labels[place : place + 1]) for row in rows])
    moved = after - before
    by_class = np.mean([abs(moved[labels == label].mean()) for label in np.unique(labels)])
    flips = int(((before >= threshold) != (after >= threshold)).sum())
    sizes = (round(float(size), 4) for size in (np.abs(moved).mean(), moved.mean(), by_class))
    return Move(name, next(sizes), next(sizes), next(sizes), flips, len(rows))
