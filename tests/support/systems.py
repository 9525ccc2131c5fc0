"""Bundles of any recipe, without the wait for training."""

import torch

from rtscreen.bundle.archive import write_bundle
from rtscreen.bundle.manifest import Card
from rtscreen.scoring.reference import reference_features
from rtscreen_offline.packing import pack


def untrained(recipe):
    """Random weights, with every normalisation fitted so that scores vary with the input."""
    torch.manual_seed(0)
    features = reference_features(recipe.graph, recipe.features, 4)
    inputs = {name: torch.from_numpy(values) for name, values in features.items()}
    shapes = {name: values.shape[1:] for name, values in features.items()}
    network = recipe.network.build(shapes, len(recipe.targets))
    with torch.no_grad():
        for name, scaler in network.scalers.items():
            scaler.fit([inputs[name], 0.5 * inputs[name], 1.5 * inputs[name]])
        for module in network.modules():
            if isinstance(module, torch.nn.BatchNorm1d | torch.nn.BatchNorm2d):
                module.momentum, module.eps = 1.0, 0.01
                module.weight.uniform_(0.5, 1)
                module.bias.uniform_(-0.2, 0.2)
        network.train().encode(network.scale(inputs))
        for module in network.modules():
            if isinstance(module, torch.nn.BatchNorm1d | torch.nn.BatchNorm2d):
                module.running_var += module.eps
                module.eps = 1e-5
    return network.eval()


def bundled(network, recipe, folder):
    path = folder / f"{recipe.name}.rtmodel"
    write_bundle(path, pack(network, recipe, Card("None.", 0, "none", {}), (), simulated=True))
    return path
