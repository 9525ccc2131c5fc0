"""Fits one network to one set of recordings."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
import safetensors.torch
import torch
from torch import Tensor
from torch.nn import functional

from rtscreen.errors import UserError
from rtscreen_models.export import export_onnx
from rtscreen_models.network import Network
from rtscreen_models.settings import Shapes
from rtscreen_offline.datasets.feature_cache import CachedRecording
from rtscreen_offline.fitting.augment import augment
from rtscreen_offline.fitting.batches import Batch, batches, live_blocks, pad, random_blocks
from rtscreen_offline.fitting.model import History, Scores
from rtscreen_offline.fitting.predict import predict
from rtscreen_offline.fitting.recordings import Recordings, in_memory_if_small, window_labels
from rtscreen_offline.fitting.smote import oversampled
from rtscreen_offline.recipes.recipe import Fitting, Recipe

OPTIMISERS = {"adamw": torch.optim.AdamW, "adam": torch.optim.Adam}


@dataclass
class Fitted:
    """A network as a `Model`, with the course of its training."""

    network: Network
    epoch: int = 0  # after which it was kept, from 1
    losses: list[float] = field(default_factory=list)
    validation: list[float] = field(default_factory=list)  # balanced accuracy, by epoch
    validation_losses: list[float] = field(default_factory=list)  # the classes weighted alike

    @property
    def context(self) -> int:
        return self.network.context

    def history(self) -> History:
        return self.epoch, self.losses, self.validation, self.validation_losses

    def predict(self, recordings: Sequence[CachedRecording]) -> Scores:
        return predict(self.network, recordings)

    def weights(self) -> bytes:
        state = self.network.state_dict()
        return safetensors.torch.save({name: v.cpu().contiguous() for name, v in state.items()})

    def onnx(self, shapes: Shapes) -> bytes:
        return export_onnx(self.network, shapes)


def fit(
    recipe: Recipe,
    train: Sequence[CachedRecording],
    validation: Sequence[CachedRecording],
    seed: int,
    *,
    start: bytes | None = None,
    stop_after: int | None = None,
    on_epoch: Callable[[], None] | None = None,
) -> Fitted:
    """Keeps the best epoch or, without `validation`, the last. `start` is weights to begin from.

    `stop_after` ends the fit at that epoch. The learning rate still follows the whole schedule.
    """
    fitting = recipe.fitting
    last = stop_after or fitting.epochs
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    network = recipe.network.build(train[0].info.shapes, len(train[0].entry.labels)).to(device)
    training, validating = in_memory_if_small(train), in_memory_if_small(validation)
    if start is not None:
        network.load_state_dict(safetensors.torch.load(start))
    else:
        for name, scaler in network.scalers.items():
            scaler.fit(b.inputs[name] for b in batches(live_blocks(training, 8), 8, device))  # type: ignore[operator]
    if fitting.balance == "smote":
        if network.context > 1:
            raise UserError("SMOTE makes single windows, so it cannot train a model with context.")
        training = oversampled(train, seed)
    positive = torch.tensor(
        window_labels(training).mean(axis=0), dtype=torch.float32, device=device
    )
    weights = 0.5 / torch.stack((1 - positive, positive), dim=1).clamp(min=1e-6)
    if fitting.balance == "none":
        weights.fill_(1)
    optimiser = OPTIMISERS[fitting.optimiser](
        network.parameters(), fitting.learning_rate, weight_decay=fitting.weight_decay, fused=True
    )
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, fitting.epochs)
    best, best_merit = Fitted(network, last), -np.inf
    for epoch in range(1, last + 1):
        network.train()
        epoch_losses = []
        for batch in batches(random_blocks(training, network.context, rng), fitting.batch, device):
            scaled = batch._replace(inputs=network.scale(batch.inputs))
            loss = _loss(network, augment(scaled, network, fitting, rng), weights, fitting)
            optimiser.zero_grad()
            loss.backward()
            if fitting.max_gradient:
                torch.nn.utils.clip_grad_norm_(network.parameters(), fitting.max_gradient)
            optimiser.step()
            epoch_losses.append(loss.detach())
        if fitting.schedule == "cosine":
            schedule.step()
        best.losses.append(torch.stack(epoch_losses).mean().item())
        if not np.isfinite(best.losses[-1]):
            raise UserError(f"training diverged in epoch {epoch}. Lower fitting.learning_rate.")
        if on_epoch:
            on_epoch()
        if not validating:
            continue
        accuracy, entropy = _validate(network, validating)
        best.validation.append(accuracy)
        best.validation_losses.append(entropy)
        merit = -entropy if fitting.best_by == "loss" else accuracy
        if fitting.keep == "last":
            continue
        if merit > best_merit + fitting.min_gain:
            optimiser.zero_grad()
            best.network, best.epoch, best_merit = copy.deepcopy(network), epoch, merit
        elif fitting.patience and epoch >= max(fitting.min_epochs, best.epoch + fitting.patience):
            break
    best.network.zero_grad()
    best.network.eval()
    return best


def _loss(network: Network, batch: Batch, weights: Tensor, fitting: Fitting) -> Tensor:
    """Class-weighted, smoothed cross-entropy of each window, and of each block."""
    tokens, mask = pad(
        network.encode(batch.inputs), batch.lengths.cumsum(0), batch.lengths, network.context
    )
    logits = network.decide(tokens, mask)
    truth = torch.stack((1 - batch.labels, batch.labels), dim=-1)
    truth = (truth * (1 - fitting.label_smoothing) + fitting.label_smoothing / 2) * weights
    if logits.votes is not None:
        return -(functional.log_softmax(logits.votes, -1) * truth[:, None]).sum(-1).mean()
    by_window = -(functional.log_softmax(logits.windows, -1) * truth[:, None]).sum(-1).mean(-1)
    loss = (by_window * mask).sum() / mask.sum()
    if logits.block is not None:
        loss -= (
            fitting.block_loss * (functional.log_softmax(logits.block, -1) * truth).sum(-1).mean()
        )
    return loss


def _validate(network: Network, recordings: Recordings) -> tuple[float, float]:
    """Accuracy and cross-entropy, each the mean over every class of every target."""
    by_class = []
    for scores, labels in zip(
        predict(network, recordings).settled.T, window_labels(recordings).T, strict=True
    ):
        for label in np.unique(labels):
            given = scores[labels == label].astype(np.float64)
            chances = np.maximum(given if label else 1 - given, 1e-7)
            by_class.append((np.mean((given >= 0.5) == label), -np.log(chances).mean()))
    accuracy, entropy = np.mean(by_class, axis=0)
    return float(accuracy), float(entropy)
