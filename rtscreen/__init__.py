"""Screens for mental-health conditions from live EEG. A research aid, not a diagnosis.

Each command has a twin here. They load on first use, so that `rtscreen --help` stays quick.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rtscreen.api.bench import bench as bench
    from rtscreen.api.compile import compile as compile
    from rtscreen.api.doctor import doctor as doctor
    from rtscreen.api.inspect import inspect as inspect
    from rtscreen.api.report import report as report
    from rtscreen.api.run import demo as demo
    from rtscreen.api.run import run as run
    from rtscreen.api.screen import screen as screen
    from rtscreen.api.streams import streams as streams
    from rtscreen.dashboard.feed import monitor as monitor
    from rtscreen.errors import UserError as UserError
    from rtscreen.exporting import export as export
    from rtscreen.layout.header import Overrides as Overrides
    from rtscreen.messaging.curve import keys as keys
    from rtscreen.scoring.model import load_model as load_model
    from rtscreen.sources.devices import Connection as Connection
    from rtscreen.sources.publish import replay as replay
    from rtscreen.sources.publish import stream as stream

# ONNX Runtime reports to its maker, and keeps a device id, unless this is set when it is imported.
# Every part of rtscreen comes through here first, and the processes that it starts inherit it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_HOMES = {
    "Connection": "sources.devices",
    "Overrides": "layout.header",
    "UserError": "errors",
    "bench": "api.bench",
    "compile": "api.compile",
    "demo": "api.run",
    "doctor": "api.doctor",
    "export": "exporting",
    "inspect": "api.inspect",
    "keys": "messaging.curve",
    "load_model": "scoring.model",
    "monitor": "dashboard.feed",
    "replay": "sources.publish",
    "report": "api.report",
    "run": "api.run",
    "screen": "api.screen",
    "stream": "sources.publish",
    "streams": "api.streams",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rtscreen' has no attribute {name!r}")
    return getattr(import_module(f"rtscreen.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
