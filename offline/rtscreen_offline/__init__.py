"""Training and evaluation, on the signal path that the bedside runs.

Each command is a function here. They load on first use, so a worker imports only what it runs.
"""

import lazy_loader

import rtscreen  # noqa: F401  (it turns telemetry off, before any library can import ONNX Runtime)
from rtscreen_offline.importing import many_imports

_load, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)
__getattr__ = many_imports()(_load)
