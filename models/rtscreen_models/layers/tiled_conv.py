"""A 1 x 1 convolution, ReLU and mean over time, trained without storing the wide map.

benchmarks/layers.py compares its speed with that of the plain form, which scoring uses.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

TILE = 96  # rows of a map at a time: their wide form stays in the cache


class Widen(nn.Conv2d):
    """(windows, narrow, frequencies, bins) to (windows, frequencies, wide).

    Stored for the backward pass, the wide map of one batch is 70 MB, which many allocators
    fault in anew at each step. So training makes it tile by tile, twice.
    """

    def __init__(self, narrow: int, wide: int) -> None:
        super().__init__(narrow, wide, 1)

    def forward(self, maps: Tensor) -> Tensor:
        if not (self.training and maps.is_cpu):
            wide = super().forward(maps).relu_()
            return functional.avg_pool2d(wide, (1, maps.shape[3])).flatten(2).transpose(1, 2)
        rows = maps.permute(0, 2, 3, 1).flatten(0, 1)
        means = _Tiled.apply(rows, self.weight.flatten(1), self.bias)
        return means.unflatten(0, (len(maps), -1))


class _Tiled(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, rows: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        ctx.save_for_backward(rows, weight, bias)
        sums = [functional.linear(tile, weight, bias).relu_().sum(1) for tile in rows.split(TILE)]
        return torch.cat(sums) / rows.shape[1]

    @staticmethod
    def backward(ctx: Any, *outputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        rows, weight, bias = ctx.saved_tensors
        by_rows = torch.empty_like(rows, memory_format=torch.contiguous_format)
        by_weight, by_bias = torch.zeros_like(weight), torch.zeros_like(bias)
        means = outputs[0][:, None] / rows.shape[1]
        for tile, mean, out in zip(*(t.split(TILE) for t in (rows, means, by_rows)), strict=True):
            wide = functional.linear(tile, weight, bias).gt_(0).mul_(mean).flatten(0, 1)
            torch.mm(wide, weight, out=out.flatten(0, 1))
            by_weight.addmm_(wide.T, tile.flatten(0, 1))
            by_bias += wide.sum(0)
        return by_rows, by_weight, by_bias
