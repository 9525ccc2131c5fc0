"""Training and evaluation, on the signal path that the bedside runs.

Each command has a twin here. They load on first use, so that a worker imports only what it runs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import rtscreen  # noqa: F401  (it turns telemetry off, before any library can import ONNX Runtime)

if TYPE_CHECKING:
    from rtscreen_offline.attribution import explain as explain
    from rtscreen_offline.comparison import ablate as ablate
    from rtscreen_offline.comparison import compare as compare
    from rtscreen_offline.simulation import simulate as simulate
    from rtscreen_offline.study import evaluate as evaluate
    from rtscreen_offline.training import train as train
    from rtscreen_offline.validation import validate as validate

_HOMES = {
    "ablate": "comparison",
    "compare": "comparison",
    "evaluate": "study",
    "explain": "attribution",
    "simulate": "simulation",
    "train": "training",
    "validate": "validation",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rtscreen_offline' has no attribute {name!r}")
    return getattr(import_module(f"rtscreen_offline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
