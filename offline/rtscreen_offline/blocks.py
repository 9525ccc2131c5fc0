"""Blocks of consecutive windows, and batches of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from rtscreen_models.network import Inputs
from rtscreen_offline.cache import Take


class Block(NamedTuple):
    take: Take
    first: int
    length: int


class Batch(NamedTuple):
    inputs: Inputs  # (windows, ...), block after block
    lengths: Tensor  # (blocks,)
    labels: Tensor  # (blocks, targets), from 0 to 1


def live_blocks(takes: Sequence[Take], context: int) -> list[Block]:
    """As the bedside forms them: full, but for the last of each stretch."""
    return [
        Block(take, first + offset, min(context, length - offset))
        for take in takes
        for first, length in take.spans()
        for offset in range(0, length, context)
    ]


def random_blocks(takes: Sequence[Take], context: int, rng: np.random.Generator) -> list[Block]:
    """Every window once, in shuffled blocks. Half are full; the rest are of any length."""
    blocks = []
    for take in takes:
        for first, left in take.spans():
            while left:
                length = min(left, context, int(rng.integers(1, 2 * context + 1)))
                blocks.append(Block(take, first, length))
                first, left = first + length, left - length
    return [blocks[i] for i in rng.permutation(len(blocks))]


def batches(blocks: Sequence[Block], size: int, device: torch.device) -> Iterator[Batch]:
    """Of nearly equal sizes: a last batch of one would break batch normalisation."""
    count = max(1, round(len(blocks) / size))
    for part in range(count):
        chosen = blocks[part * len(blocks) // count : (part + 1) * len(blocks) // count]
        records = [block.take.read(block.first, block.length) for block in chosen]
        inputs = {
            name: torch.from_numpy(np.concatenate([r[name] for r in records])).to(device)
            for name in chosen[0].take.facts.shapes
        }
        lengths = torch.tensor([block.length for block in chosen], device=device)
        labels = torch.tensor([block.take.entry.labels for block in chosen], device=device)
        yield Batch(inputs, lengths, labels.float())


def pad(tokens: Tensor, ends: Tensor, lengths: Tensor, context: int) -> tuple[Tensor, Tensor]:
    """The `lengths` tokens before each of `ends`, padded on the left, and their mask."""
    back = torch.arange(context, 0, -1, device=tokens.device)
    mask = (back <= lengths[:, None]).float()
    return tokens[(ends[:, None] - back).clamp(min=0)] * mask[..., None], mask
