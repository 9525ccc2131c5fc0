"""FSC-BiMamba, the depression network. Numbers in brackets are the paper's equations."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from rtscreen.features.extractor import BANDS
from rtscreen.features.morlet import FREQUENCIES
from rtscreen_models.layers.mamba import Mamba
from rtscreen_models.layers.tiled_conv import Widen
from rtscreen_models.network import Inputs, Logits, Network, shape_of
from rtscreen_models.settings import FscBiMambaSettings, Shapes

WIDTH = 64


def _mlp(inputs: int, hidden: int, outputs: int, dropout: float) -> list[nn.Module]:
    return [nn.Linear(inputs, hidden), nn.GELU(), nn.Dropout(dropout), nn.Linear(hidden, outputs)]


class Tfme(nn.Module):
    """Time-frequency maps, (windows, electrodes, 45, bins), to tokens."""

    bands: Tensor

    def __init__(self, electrodes: int, hidden: int = 16) -> None:
        super().__init__()
        band = np.digitize(FREQUENCIES, [low for low, _ in BANDS.values()]) - 1
        inside = torch.from_numpy(band == np.arange(len(BANDS))[:, None]).float()
        self.register_buffer("bands", inside / inside.sum(1, keepdim=True), persistent=False)
        self.electrode_attention = nn.Sequential(*_mlp(electrodes * len(BANDS), 32, electrodes, 0))
        self.encoder = nn.Sequential(
            nn.Conv2d(electrodes, hidden, 3, padding=1, bias=False),
            nn.BatchNorm2d(hidden),
            nn.ReLU(inplace=True),
            nn.Conv2d(hidden, hidden, 3, padding=1, groups=hidden, bias=False),
            Widen(hidden, WIDTH),
        )
        self.band_attention = nn.Sequential(*_mlp(WIDTH, 32, 1, 0))

    def forward(self, maps: Tensor) -> Tensor:
        powers = (maps.mean(3) @ self.bands.T).flatten(1)
        weights = self.electrode_attention(powers).softmax(1)  # (3)
        weighted = maps * weights[:, :, None, None]  # (4)
        encoded = self.encoder(weighted.contiguous(memory_format=torch.channels_last))
        bands = self.bands @ encoded  # (5)
        attention = self.band_attention(bands.flatten(0, 1)).view(-1, 1, len(self.bands))
        return (attention.softmax(2) @ bands).flatten(1)  # (6), (7)


class BiMamba(nn.Module):
    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.gain = nn.Parameter(torch.ones(2, 1, 1, WIDTH))  # each direction's own layer norm
        self.bias = nn.Parameter(torch.zeros(2, 1, 1, WIDTH))
        self.mamba = Mamba(WIDTH, inner=WIDTH, states=8, kernel=4, lanes=2)
        self.projection_and_gate = nn.Linear(2 * WIDTH, 2 * WIDTH)
        self.dropout = nn.Dropout(dropout)

    def forward(self, tokens: Tensor, mask: Tensor) -> Tensor:
        """It gathers rather than flips, and projects plain rows: that exports to a faster graph."""
        length = tokens.shape[1]
        forwards = torch.arange(length, device=tokens.device)
        backwards = length - 1 - forwards

        def both_ways(values: Tensor) -> Tensor:
            gathered = values.index_select(1, torch.cat((forwards, backwards)))
            return gathered.unflatten(1, (2, length)).transpose(0, 1)

        both = both_ways(tokens)
        normed = functional.layer_norm(both, (WIDTH,)) * self.gain + self.bias
        passed = both + self.mamba(normed, both_ways(mask[..., None]))  # (15), (16)
        side_by_side = torch.stack((forwards, length + backwards), 1).flatten()
        joined = passed.transpose(0, 1).flatten(1, 2).index_select(1, side_by_side)
        context, gate = self.projection_and_gate(joined.view(-1, 2 * WIDTH)).chunk(2, dim=-1)
        rows = tokens.flatten(0, 1) + gate.sigmoid() * self.dropout(context)  # (17)
        return rows.view_as(tokens)


class FscBiMamba(Network):
    def __init__(self, settings: FscBiMambaSettings, shapes: Shapes, targets: int) -> None:
        (descriptors,) = shape_of(shapes, "descriptors", 1, "frontal")
        electrodes, frequencies, _ = shapes["maps"]
        scaled = {"maps": (electrodes, frequencies, 1), "descriptors": (descriptors,)}
        super().__init__(settings.context, scaled if settings.standardise else None)
        dropout, without = settings.dropout, settings.without

        def head() -> nn.Module:
            return nn.Sequential(nn.LayerNorm(WIDTH), *_mlp(WIDTH, 64, 2 * targets, dropout))

        norm = nn.Identity() if settings.standardise else nn.LayerNorm(descriptors)
        fsde = nn.Sequential(norm, *_mlp(descriptors, 96, WIDTH, dropout), nn.GELU())
        gate = nn.Sequential(nn.LayerNorm(2 * WIDTH), *_mlp(2 * WIDTH, 64, WIDTH, dropout))
        self.tfme = None if without == "tfme" else Tfme(electrodes)
        self.fsde = None if without == "fsde" else fsde
        self.adtf = None if without in ("tfme", "fsde", "adtf") else gate.append(nn.Sigmoid())
        self.fused = nn.Sequential(nn.LayerNorm(WIDTH), nn.Dropout(dropout))
        self.bimamba = None if without == "bimamba" else BiMamba(dropout)
        self.window_head, self.block_head = head(), head()
        self.block_attention = nn.Linear(WIDTH, 1)

    def encode(self, inputs: Inputs) -> Tensor:
        branches = (("maps", self.tfme), ("descriptors", self.fsde))
        tokens = [branch(inputs[name]) for name, branch in branches if branch is not None]
        if self.adtf is None:
            return self.fused(torch.stack(tokens).mean(0))
        gate = self.adtf(torch.cat(tokens, dim=1))  # (13)
        return self.fused(tokens[1] + gate * (tokens[0] - tokens[1]))  # (14)

    def decide(self, tokens: Tensor, mask: Tensor) -> Logits:
        if self.bimamba is not None:
            tokens = self.bimamba(tokens, mask)
        attention = (self.block_attention(tokens) + mask[..., None].log()).softmax(1)
        block = self.block_head((attention * tokens).sum(1)).unflatten(-1, (-1, 2))
        windows = self.window_head(tokens.flatten(0, 1)).view(*tokens.shape[:2], *block.shape[1:])
        return Logits(windows, block)
