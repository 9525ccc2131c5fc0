"""Networks for a picture, such as a scalp map. None is pretrained."""

import math
from typing import Any

from torch import Tensor, nn

from rtscreen.errors import UserError
from rtscreen_models.baselines.adapter import Plain, main_input
from rtscreen_models.network import Network
from rtscreen_models.settings import PictureNetSettings, Shapes

MIN_SIDE = 32  # the large networks halve a picture five times


def picture_net(settings: PictureNetSettings, shapes: Shapes, targets: int) -> Network:
    shape = shapes[main_input(shapes)]
    if len(shape) < 3:
        raise UserError(f"{settings.name} reads pictures, which this recipe does not make.")
    planes, side = math.prod(shape[:-2]), [max(MIN_SIDE, size) for size in shape[-2:]]
    layers: list[nn.Module] = [nn.Flatten(1, -3)]
    if min(shape[-2:]) < MIN_SIDE:
        layers.append(nn.Upsample(tuple(side)))
    if settings.name == "shallow-cnn":
        layers += _shallow(planes, 2 * targets)
    else:
        layers.append(_Published(settings.name, planes, 2 * targets))
    return Plain(nn.Sequential(*layers), shapes, targets)


def _shallow(planes: int, outputs: int) -> list[nn.Module]:
    """The layers are our choice: the anxiety paper gives only this network's size."""
    layers: list[nn.Module] = []
    for inputs, width, stride in ((planes, 32, 2), (32, 64, 1), (64, 128, 1)):
        layers += [nn.Conv2d(inputs, width, 3, stride, 1, bias=False), nn.BatchNorm2d(width)]
        layers += [nn.MaxPool2d(2), nn.ReLU()]
    dense = (nn.Linear(128 * 7 * 7, 200), nn.ReLU(), nn.Dropout(0.5), nn.Linear(200, outputs))
    return [*layers, nn.AdaptiveAvgPool2d(7), nn.Flatten(), *dense]


class _Published(nn.Module):
    """A network of the transformers library, with random weights: nothing is downloaded."""

    def __init__(self, name: str, planes: int, outputs: int) -> None:
        import transformers

        super().__init__()
        basic = {"layer_type": "basic", "depths": [2] * 4, "hidden_sizes": [64, 128, 256, 512]}
        choices: dict[str, tuple[str, dict[str, Any]]] = {
            "resnet-18": ("ResNet", basic),
            "mobilenet-v2": ("MobileNetV2", {"classifier_dropout_prob": 0.2}),
            "convnext-tiny": ("ConvNext", {}),
        }
        family, settings = choices[name]
        config = getattr(transformers, f"{family}Config")
        self.model = getattr(transformers, f"{family}ForImageClassification")(
            config(num_channels=planes, num_labels=outputs, **settings)
        )
        for layer in self.model.modules():
            if isinstance(layer, nn.BatchNorm2d):
                layer.momentum = 0.1  # its MobileNet's 0.997 is TensorFlow's way to write 0.003

    def forward(self, pictures: Tensor) -> Tensor:
        return self.model(pictures).logits
