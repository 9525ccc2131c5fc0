"""Training and evaluation, on the signal path that the bedside runs.

Each command is a function here. They load on first use, so a worker imports only what it runs.
"""

from importlib import import_module
from typing import TYPE_CHECKING

import rtscreen  # noqa: F401  (it turns telemetry off, before any library can import ONNX Runtime)

if TYPE_CHECKING:
    from rtscreen_offline.api.compare import ablate as ablate
    from rtscreen_offline.api.compare import compare as compare
    from rtscreen_offline.api.evaluate import evaluate as evaluate
    from rtscreen_offline.api.explain import explain as explain
    from rtscreen_offline.api.simulate import simulate as simulate
    from rtscreen_offline.api.train import train as train
    from rtscreen_offline.api.validate import validate as validate

_TWINS = ("ablate", "compare", "evaluate", "explain", "simulate", "train", "validate")


def __getattr__(name: str) -> object:
    if name not in _TWINS:
        raise AttributeError(f"module 'rtscreen_offline' has no attribute {name!r}")
    module = "compare" if name == "ablate" else name
    return getattr(import_module(f"rtscreen_offline.api.{module}"), name)


def __dir__() -> list[str]:
    return list(_TWINS)
