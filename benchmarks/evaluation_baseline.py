"""What a researcher would write in place of `evaluate`: loops over torch and scikit-learn."""

import copy
import os

import numpy as np
import torch
from sklearn import metrics
from torch.nn import functional
from torch.utils.data import DataLoader, TensorDataset

from rtscreen_offline.crossval.protocols import cyclic
from rtscreen_offline.datasets.dataset import Dataset


def sequences(recordings, context):
    """In memory, as the paper forms them: full blocks only, which are a little less work."""
    blocks = [
        (recording.read(at, context), recording.entry.labels[0])
        for recording in recordings
        for first, length in recording.spans()
        for at in range(first, first + length - context + 1, context)
    ]
    inputs = (np.stack([block[name] for block, _ in blocks]) for name in ("maps", "descriptors"))
    return TensorDataset(*map(torch.from_numpy, inputs), torch.tensor([y for _, y in blocks]))


def forward(network, maps, descriptors):
    inputs = {"maps": maps.flatten(0, 1), "descriptors": descriptors.flatten(0, 1)}
    tokens = network.encode(inputs).unflatten(0, maps.shape[:2])
    return network.decide(tokens, torch.ones(maps.shape[:2]))


@torch.no_grad()
def balanced_accuracy(network, data):
    network.eval()
    called = [forward(network, m, d).windows.argmax(-1) for m, d, _ in DataLoader(data, 32)]
    truth = data.tensors[2].repeat_interleave(network.context)
    return metrics.balanced_accuracy_score(truth, torch.cat(called).flatten())


class StockWiden(torch.nn.Conv2d):
    """The network's widest layer as one would write it. Ours trains it tile by tile."""

    def forward(self, maps):
        return super().forward(maps).relu_().mean(3).transpose(1, 2)


def five_folds(dataset: Dataset, *, stock: bool) -> list[float]:
    """One after another, each on every core."""
    torch.set_num_threads(len(os.sched_getaffinity(0)))
    fitting, results = dataset.recipe.fitting, []
    for fold in cyclic(dataset.recordings, 0):
        network = dataset.recipe.network.build(dataset.recordings[0].info.shapes, 1)
        if stock:
            widen = network.tfme.encoder[-1]
            network.tfme.encoder[-1] = StockWiden(widen.in_channels, widen.out_channels, 1)
        train, validation, test = (sequences(part, network.context) for part in fold)
        optimiser = torch.optim.AdamW(
            network.parameters(), fitting.learning_rate, weight_decay=fitting.weight_decay
        )
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, fitting.epochs)
        weights = len(train) / 2 / train.tensors[2].bincount()
        options = {"weight": weights, "label_smoothing": fitting.label_smoothing}
        best, record = network, -1.0
        for _ in range(fitting.epochs):
            network.train()
            for maps, descriptors, labels in DataLoader(train, fitting.batch, shuffle=True):
                windows, block, _ = forward(network, maps, descriptors)
                each = labels.repeat_interleave(network.context)
                loss = functional.cross_entropy(windows.flatten(0, 2), each, **options)
                loss += fitting.block_loss * functional.cross_entropy(
                    block[:, 0], labels, **options
                )
                optimiser.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), fitting.max_gradient)
                optimiser.step()
            schedule.step()
            if (merit := balanced_accuracy(network, validation)) > record:
                best, record = copy.deepcopy(network), merit
        results.append(balanced_accuracy(best, test))
    return results


def bootstrap(labels, scores, people, resamples):
    """Only four of the twelve figures."""
    rng = np.random.default_rng(0)
    rows = [np.flatnonzero(people == person) for person in np.unique(people)]
    found = []
    for _ in range(resamples):
        drawn = np.concatenate([rows[i] for i in rng.integers(len(rows), size=len(rows))])
        truth, score = labels[drawn], scores[drawn]
        found.append(
            (
                metrics.balanced_accuracy_score(truth, score >= 0.5),
                metrics.f1_score(truth, score >= 0.5),
                metrics.roc_auc_score(truth, score),
                metrics.average_precision_score(truth, score),
            )
        )
    return np.nanpercentile(found, (2.5, 97.5), axis=0)
