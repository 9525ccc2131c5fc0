"""A grouped convolution whose groups may be narrower than a processor's vector registers.

It gives the values of `nn.Conv2d`. benchmarks/layers.py compares their speed.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

LANES = 8  # float32 values in an AVX2 register


class Grouped(nn.Conv2d):
    def __init__(
        self, inputs: int, outputs: int, kernel: int, groups: int, stride: int = 1
    ) -> None:
        super().__init__(inputs, outputs, kernel, stride, (kernel - 1) // 2, groups=groups)

    def _joined(self) -> tuple[Tensor, int]:
        """The same convolution in fewer groups of whole registers, with zeros between the old ones.

        It is up to four times the arithmetic, but on the vectorised path of oneDNN and of ONNX
        Runtime, which then keeps the whole network in its blocked layout.
        """
        outputs, narrow, *kernel = self.weight.shape
        joined = LANES // math.gcd(LANES, narrow, outputs // self.groups)
        diagonal = torch.eye(joined, device=self.weight.device).view(1, joined, 1, joined, 1, 1, 1)
        blocks = self.weight.view(self.groups // joined, joined, -1, 1, narrow, *kernel) * diagonal
        return blocks.view(outputs, joined * narrow, *kernel), self.groups // joined

    def forward(self, maps: Tensor) -> Tensor:
        if not self.training:
            return super().forward(maps)
        weight, groups = self._joined()
        return functional.conv2d(maps, weight, self.bias, self.stride, self.padding, groups=groups)

    def widened(self) -> nn.Module:
        """Returns an equivalent module that ONNX Runtime runs faster, for export."""
        if self.kernel_size[0] == 3 and self.weight.shape[1] < LANES:
            return Diagonals(self)
        weight, groups = self._joined()
        wide = Grouped(
            self.in_channels, self.out_channels, self.kernel_size[0], groups, self.stride[0]
        )
        wide.weight, wide.bias = nn.Parameter(weight.detach()), self.bias
        return wide


class Diagonals(nn.Module):
    """A 3 x 3 convolution of narrow groups as a sum of depthwise ones, which multiply no zeros.

    Between each two of them, the channels of every group move round by one.
    """

    def __init__(self, grouped: Grouped) -> None:
        super().__init__()
        width, narrow = grouped.weight.shape[:2]
        channel = torch.arange(width)
        roll = Grouped(width, width, 1, grouped.groups)
        roll.weight.data = torch.eye(narrow)[(channel + 1) % narrow, :, None, None]
        roll.bias = None
        self.roll = roll.widened()
        self.depthwise = nn.ModuleList()
        for turn in range(narrow):
            conv = nn.Conv2d(width, width, 3, padding=1, groups=width)
            conv.weight.data = grouped.weight.data[channel, (channel + turn) % narrow, None]
            conv.bias = None if turn else grouped.bias
            self.depthwise.append(conv)

    def forward(self, maps: Tensor) -> Tensor:
        first, *others = self.depthwise
        total = first(maps)
        for conv in others:
            maps = self.roll(maps)
            total = conv(maps) + total
        return total
