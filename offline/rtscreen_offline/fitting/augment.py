"""Changes to a batch of scaled inputs that make it harder to learn who a person is."""

import numpy as np
import torch

from rtscreen_models.network import Network
from rtscreen_offline.fitting.batches import Batch
from rtscreen_offline.recipes.recipe import Fitting


def augment(batch: Batch, network: Network, fitting: Fitting, rng: np.random.Generator) -> Batch:
    inputs, lengths, labels = dict(batch.inputs), batch.lengths, batch.labels
    device = lengths.device
    block = torch.repeat_interleave(lengths)  # of each window
    if fitting.mixup:
        partner = torch.from_numpy(rng.permutation(len(lengths))).to(device)
        share = torch.from_numpy(rng.beta(fitting.mixup, fitting.mixup, len(lengths))).float()
        share = torch.minimum(share, 1 - share).to(device)
        firsts = lengths.cumsum(0) - lengths
        place = torch.arange(len(block), device=device) - firsts[block]
        other = firsts[partner][block] + place % lengths[partner][block]
        for name, values in inputs.items():
            inputs[name] = values.lerp(
                values[other], share[block].view(-1, *[1] * (values.ndim - 1))
            )
        labels = labels.lerp(labels[partner], share[:, None])
    if fitting.window_noise or fitting.block_noise:
        for name, scaler in network.scalers.items():
            shape = scaler.get_buffer("mean").shape
            by_window = fitting.window_noise * torch.randn(len(block), *shape, device=device)
            by_block = fitting.block_noise * torch.randn(len(lengths), *shape, device=device)
            inputs[name] = inputs[name] + (by_window + by_block[block])
    return Batch(inputs, lengths, labels)
