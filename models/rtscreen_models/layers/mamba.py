"""Mamba's selective state-space block (Gu and Dao, 2023), in plain torch."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional


class MambaState(NamedTuple):
    recent: Tensor  # (lanes, batch, kernel - 1, inner): the convolution's last inputs
    hidden: Tensor  # (lanes, batch, states, inner)


def _uniform(*shape: int, fan_in: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-(fan_in**-0.5), fan_in**-0.5))


class Mamba(nn.Module):
    """`lanes` independent blocks in one set of tensors.

    At eight tokens the cost is the number of operations, not their size, so both directions of a
    BiMamba take the time of one.
    """

    def __init__(self, width: int, inner: int, states: int, kernel: int, lanes: int) -> None:
        super().__init__()
        rank = math.ceil(width / 16)
        self._splits = [rank, states, states]
        self.into = _uniform(lanes, width, 2 * inner, fan_in=width)
        self.taps = _uniform(lanes, kernel, inner, fan_in=kernel)
        self.tap_bias = _uniform(lanes, 1, 1, inner, fan_in=kernel)
        self.select = _uniform(lanes, inner, rank + 2 * states, fan_in=inner)
        self.to_step = _uniform(lanes, rank, inner, fan_in=rank)
        step = torch.empty(lanes, 1, 1, inner).uniform_(math.log(1e-3), math.log(1e-1)).exp()
        self.step_bias = nn.Parameter(step.expm1().log())  # softplus undoes this
        rates = torch.arange(1.0, states + 1).log()[:, None]
        self.log_rate = nn.Parameter(rates.repeat(lanes, 1, 1, 1, inner))
        self.skip = nn.Parameter(torch.ones(lanes, 1, 1, inner))
        self.out = _uniform(lanes, inner, width, fan_in=inner)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """(lanes, batch, length, width) to the same. Masked tokens leave no trace in the state."""
        return self._scan(tokens, mask, None)[0]

    def step(self, token: Tensor, state: MambaState | None) -> tuple[Tensor, MambaState]:
        """One token, (lanes, batch, width), and the state after it."""
        output, state = self._scan(token[:, :, None], token.new_ones(1), state)
        return output[:, :, 0], state

    def _scan(
        self, tokens: Tensor, mask: Tensor, state: MambaState | None
    ) -> tuple[Tensor, MambaState]:
        length, kernel = tokens.shape[2], self.taps.shape[1]
        x, gate = _project(tokens, self.into).chunk(2, dim=-1)
        before = state.recent if state else x.new_zeros(*x.shape[:2], kernel - 1, x.shape[3])
        x = torch.cat((before, x * mask), 2)
        recent = x[:, :, length:]
        places = torch.arange(x.shape[2], device=x.device)
        lags = (places[:kernel, None] + places[:length]).flatten()
        spans = x.index_select(2, lags).unflatten(2, (kernel, length))
        x = functional.silu((spans * self.taps[:, None, :, None]).sum(2) + self.tap_bias) * mask
        low, b, c = _project(x, self.select).split(self._splits, dim=-1)
        # Softplus, spelt out: ONNX Runtime's own is scalar code.
        step = ((_project(low, self.to_step) + self.step_bias).exp() + 1).log()
        decays = (step[..., None, :] * -self.log_rate.exp()).exp()  # (.., length, states, inner)
        inputs = b[..., None] * (step * x)[..., None, :]
        hidden = state.hidden[:, :, None] if state else None
        history = []
        for decay, new in zip(decays.split(1, dim=2), inputs.split(1, dim=2), strict=True):
            hidden = new if hidden is None else decay * hidden + new
            history.append(hidden)
        y = (c[..., None, :] @ torch.cat(history, dim=2)).flatten(3) + x * self.skip
        output = _project(y * functional.silu(gate), self.out)
        return output, MambaState(recent, history[-1][:, :, 0])


def _project(x: Tensor, weights: Tensor) -> Tensor:
    """(lanes, batch, length, a) by (lanes, a, b)."""
    return x @ weights[:, None]
