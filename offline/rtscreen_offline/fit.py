"""Fits one network to one set of recordings."""

import copy
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from rtscreen.values import Array
from rtscreen_models.network import Network
from rtscreen_offline.augment import augment
from rtscreen_offline.blocks import Batch, batches, live_blocks, pad, random_blocks
from rtscreen_offline.cache import Take
from rtscreen_offline.predict import predict
from rtscreen_offline.recipe import Fitting, Recipe


class Fitted(NamedTuple):
    network: Network
    epoch: int  # after which it was kept, from 1
    losses: list[float]
    validation: list[float]  # balanced accuracy, by epoch


def window_labels(takes: Sequence[Take]) -> Array:
    """(windows, targets)"""
    return np.repeat([take.entry.labels for take in takes], [len(take) for take in takes], axis=0)


def fit(recipe: Recipe, train: Sequence[Take], validation: Sequence[Take], seed: int) -> Fitted:
    """Without validation takes, the last epoch is kept."""
    fitting = recipe.fitting
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = recipe.network.build(train[0].facts.shapes, len(recipe.targets)).to(device)
    for name, scaler in network.scalers.items():
        scaler.fit(b.inputs[name] for b in batches(live_blocks(train, 8), 8, device))  # type: ignore[operator]
    positive = torch.tensor(window_labels(train).mean(axis=0), dtype=torch.float32, device=device)
    weights = 0.5 / torch.stack((1 - positive, positive), dim=1).clamp(min=1e-6)
    optimiser = torch.optim.AdamW(
        network.parameters(), fitting.learning_rate, weight_decay=fitting.weight_decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, fitting.epochs)
    losses: list[float] = []
    accuracies: list[float] = []
    best, best_epoch = network, fitting.epochs
    for epoch in range(1, fitting.epochs + 1):
        network.train()
        epoch_losses = []
        for batch in batches(random_blocks(train, network.context, rng), fitting.batch, device):
            scaled = batch._replace(inputs=network.scale(batch.inputs))
            loss = _loss(network, augment(scaled, network, fitting, rng), weights, fitting)
            optimiser.zero_grad()
            loss.backward()
            if fitting.max_gradient:
                torch.nn.utils.clip_grad_norm_(network.parameters(), fitting.max_gradient)
            optimiser.step()
            epoch_losses.append(loss.detach())
        schedule.step()
        losses.append(torch.stack(epoch_losses).mean().item())
        if not validation:
            continue
        accuracies.append(_balanced_accuracy(network, validation))
        if accuracies[-1] > max(accuracies[:-1], default=-1):
            best, best_epoch = copy.deepcopy(network), epoch
        elif fitting.patience and epoch >= max(fitting.min_epochs, best_epoch + fitting.patience):
            break
    return Fitted(best.eval(), best_epoch, losses, accuracies)


def _loss(network: Network, batch: Batch, weights: Tensor, fitting: Fitting) -> Tensor:
    """Class-weighted, smoothed cross-entropy of each window, and of each block."""
    tokens, mask = pad(
        network.encode(batch.inputs), batch.lengths.cumsum(0), batch.lengths, network.context
    )
    logits = network.decide(tokens, mask)
    truth = torch.stack((1 - batch.labels, batch.labels), dim=-1)
    truth = (truth * (1 - fitting.label_smoothing) + fitting.label_smoothing / 2) * weights
    by_window = -(functional.log_softmax(logits.windows, -1) * truth[:, None]).sum(-1).mean(-1)
    loss = (by_window * mask).sum() / mask.sum()
    if logits.block is not None:
        loss -= (
            fitting.block_loss * (functional.log_softmax(logits.block, -1) * truth).sum(-1).mean()
        )
    return loss


def _balanced_accuracy(network: Network, takes: Sequence[Take]) -> float:
    labels = window_labels(takes).T
    right = (predict(network, takes).settled.T >= 0.5) == labels
    pairs = zip(right, labels, strict=True)
    return float(
        np.mean([hit[truth == c].mean() for hit, truth in pairs for c in np.unique(truth)])
    )
