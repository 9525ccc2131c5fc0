"""Screens for mental-health conditions from live EEG. A research aid, not a diagnosis.

Each command has a Python twin here, listed in `__init__.pyi`. They load on first use, so that
`rtscreen --help` stays quick.
"""

import os

import lazy_loader

# ONNX Runtime reports to its maker, and keeps a device id, unless this is set when it is imported.
# Every part of rtscreen comes through here first, and the processes that it starts inherit it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)
