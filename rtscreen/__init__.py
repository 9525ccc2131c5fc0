"""Screens for mental-health conditions from live EEG. A research aid, not a diagnosis.

Each command has a twin here. They load on first use, so that `rtscreen --help` stays quick.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rtscreen.checkup import doctor as doctor
    from rtscreen.dashboard.feed import monitor as monitor
    from rtscreen.errors import UserError as UserError
    from rtscreen.exporting import export as export
    from rtscreen.inspection import inspect as inspect
    from rtscreen.layout.header import Overrides as Overrides
    from rtscreen.link.curve import keys as keys
    from rtscreen.scoring.compilation import compile as compile
    from rtscreen.scoring.model import load_model as load_model
    from rtscreen.scoring.screening import screen as screen
    from rtscreen.session.finish import report as report
    from rtscreen.session.start import demo as demo
    from rtscreen.session.start import run as run
    from rtscreen.sources.devices import Connection as Connection
    from rtscreen.sources.publish import replay as replay
    from rtscreen.sources.publish import stream as stream
    from rtscreen.survey import streams as streams
    from rtscreen.timing import bench as bench

# ONNX Runtime reports to its maker, and keeps a device id, unless this is set when it is imported.
# Every part of rtscreen comes through here first, and the processes that it starts inherit it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_HOMES = {
    "Connection": "sources.devices",
    "Overrides": "layout.header",
    "UserError": "errors",
    "bench": "timing",
    "compile": "scoring.compilation",
    "demo": "session.start",
    "doctor": "checkup",
    "export": "exporting",
    "inspect": "inspection",
    "keys": "link.curve",
    "load_model": "scoring.model",
    "monitor": "dashboard.feed",
    "replay": "sources.publish",
    "report": "session.finish",
    "run": "session.start",
    "screen": "scoring.screening",
    "stream": "sources.publish",
    "streams": "survey",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rtscreen' has no attribute {name!r}")
    return getattr(import_module(f"rtscreen.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
