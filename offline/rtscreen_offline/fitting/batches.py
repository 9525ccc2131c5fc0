"""Blocks of consecutive windows, and batches of them."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rtscreen_models.network import Inputs
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.fitting.recordings import InMemoryRecording, Recordings


class Block(NamedTuple):
    recording: CachedRecording | InMemoryRecording
    first: int
    length: int


class Batch(NamedTuple):
    inputs: Inputs  # (windows, ...), block after block
    lengths: Tensor  # (blocks,)
    labels: Tensor  # (blocks, targets), from 0 to 1


def live_blocks(recordings: Recordings, context: int) -> list[Block]:
    """Forms blocks as a live session does: all are full but the last of each stretch."""
    return [
        Block(recording, first + offset, min(context, length - offset))
        for recording in recordings
        for first, length in recording.spans()
        for offset in range(0, length, context)
    ]


def random_blocks(recordings: Recordings, context: int, rng: np.random.Generator) -> list[Block]:
    """Puts every window in one of many shuffled blocks. Half are full, the rest of any length."""
    blocks = []
    for recording in recordings:
        for first, left in recording.spans():
            while left:
                drawn = int(rng.integers(1, 2 * context + 1)) if context > 1 else 1
                length = min(left, context, drawn)
                blocks.append(Block(recording, first, length))
                first, left = first + length, left - length
    return [blocks[i] for i in rng.permutation(len(blocks))]


def batches(blocks: Sequence[Block], size: int, device: torch.device) -> Iterator[Batch]:
    """Yields batches of nearly equal size: a last batch of one would break batch normalisation."""
    count = max(1, round(len(blocks) / size))
    for part in range(count):
        chosen = blocks[part * len(blocks) // count : (part + 1) * len(blocks) // count]
        recording = chosen[0].recording
        rows = np.concatenate([b.recording.read_rows(b.first, b.length) for b in chosen])
        edges = np.cumsum([math.prod(shape) for shape in recording.info.stored.values()])
        fields = zip(recording.info.stored.items(), np.hsplit(rows, edges[:-1]), strict=True)
        drawn = recording.draw({name: field.reshape(-1, *shape) for (name, shape), field in fields})
        inputs = {name: torch.from_numpy(v).contiguous().to(device) for name, v in drawn.items()}
        lengths = torch.tensor([block.length for block in chosen], device=device)
        labels = torch.tensor([block.recording.entry.labels for block in chosen], device=device)
        yield Batch(inputs, lengths, labels.float())


def pad(tokens: Tensor, ends: Tensor, lengths: Tensor, context: int) -> tuple[Tensor, Tensor]:
    """Returns the `lengths` tokens before each of `ends`, padded on the left, and their mask."""
    back = torch.arange(context, 0, -1, device=tokens.device)
    mask = (back <= lengths[:, None]).float()
    return tokens[(ends[:, None] - back).clamp(min=0)] * mask[..., None], mask
