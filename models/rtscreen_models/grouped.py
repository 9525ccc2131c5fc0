"""A grouped convolution whose groups are too narrow for a processor's vector registers."""

from torch import nn


class Grouped(nn.Conv2d):
    def __init__(
        self, inputs: int, outputs: int, kernel: int, groups: int, stride: int = 1
    ) -> None:
        super().__init__(inputs, outputs, kernel, stride, (kernel - 1) // 2, groups=groups)
