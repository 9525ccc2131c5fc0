"""Bundles of any recipe, without the wait for training."""

import numpy as np
import torch
from torch import nn

from rtscreen.bundle.archive import write_bundle
from rtscreen.bundle.manifest import Card
from rtscreen_offline.bundling.pack import input_shapes, pack
from rtscreen_offline.fitting.network import Fitted
from tests.support.signals import eeg


def untrained(recipe):
    """Random weights, with each normalisation fitted to simulated EEG, so that scores vary."""
    torch.manual_seed(0)
    graph = recipe.graph
    samples = eeg(round(6 * graph.seconds), graph.names, graph.sfreq).T
    filtered = graph.stages[0].whole(samples, graph.names, graph.sfreq)
    extract = recipe.features.build(graph.names, graph.sfreq, graph.samples)
    features = extract(np.array(np.hsplit(filtered, 6)))
    inputs = {name: torch.from_numpy(values) for name, values in features.items()}
    network = recipe.network.build(input_shapes(recipe), len(recipe.targets))
    norms = [m for m in network.modules() if isinstance(m, nn.BatchNorm1d | nn.BatchNorm2d)]
    with torch.no_grad():
        for name, scaler in network.scalers.items():
            scaler.fit([inputs[name], 0.5 * inputs[name], 1.5 * inputs[name]])
        for module in network.modules():
            if isinstance(module, nn.Conv2d):
                nn.init.kaiming_uniform_(module.weight)
        for norm in norms:
            norm.momentum = 1.0
            norm.weight.uniform_(0.5, 1)
            norm.bias.uniform_(-0.2, 0.2)
        network.train().encode(network.scale(inputs))
        for norm in norms:
            norm.running_var += (
                0.05 * norm.running_var.mean()
            )  # six windows give some of nearly zero
    return network.eval()


def bundled(network, recipe, folder):
    path = folder / f"{recipe.name}.rtmodel"
    write_bundle(
        path, pack(Fitted(network), recipe, Card("None.", 0, "none", {}), (), simulated=True)
    )
    return path
