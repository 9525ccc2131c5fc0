"""Scores recordings with a network in torch, as a live session would score them."""

import torch

from rtscreen_models.network import Network
from rtscreen_offline.fitting.batches import batches, live_blocks, pad
from rtscreen_offline.fitting.model import Scores
from rtscreen_offline.fitting.recordings import Recordings

WINDOWS = 32  # in a batch


@torch.inference_mode()
def predict(network: Network, recordings: Recordings) -> Scores:
    network.eval()
    context, device = network.context, next(network.parameters()).device
    parts = []
    for batch in batches(live_blocks(recordings, context), max(1, WINDOWS // context), device):
        tokens = network.encode(network.scale(batch.inputs))
        ends, block = batch.lengths.cumsum(0), torch.repeat_interleave(batch.lengths)
        after = torch.arange(1, len(tokens) + 1, device=device)
        so_far = after - (ends - batch.lengths)[block]
        # One row for each window: its block as it stood when that window arrived.
        scores = network.decide(*pad(tokens, after, so_far, context)).windows.softmax(-1)[..., 1]
        settled = scores[ends[block] - 1, context - 1 - (ends[block] - after)]
        parts.append((settled, scores[:, -1], batch.lengths[block] == context))
    return Scores(*(torch.cat(column).cpu().numpy() for column in zip(*parts, strict=True)))
