"""Training and evaluation, on the signal path that the bedside runs.

Each command has a twin here. They load on first use, so that a worker imports only what it runs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import rtscreen  # noqa: F401  (it turns telemetry off, before any library can import ONNX Runtime)

if TYPE_CHECKING:
    from rtscreen_offline.api.compare import ablate as ablate
    from rtscreen_offline.api.compare import compare as compare
    from rtscreen_offline.api.evaluate import evaluate as evaluate
    from rtscreen_offline.api.explain import explain as explain
    from rtscreen_offline.api.simulate import simulate as simulate
    from rtscreen_offline.api.train import train as train
    from rtscreen_offline.api.validate import validate as validate

_HOMES = {
    "ablate": "api.compare",
    "compare": "api.compare",
    "evaluate": "api.evaluate",
    "explain": "api.explain",
    "simulate": "api.simulate",
    "train": "api.train",
    "validate": "api.validate",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rtscreen_offline' has no attribute {name!r}")
    return getattr(import_module(f"rtscreen_offline.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
