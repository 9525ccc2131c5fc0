"""Where rtscreen keeps what is its own. Each folder is private to the user."""

import os
from pathlib import Path

import platformdirs


def _private(variable: str, default: Path, name: str) -> Path:
    folder = Path(os.environ.get(variable) or default) / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def cache_folder(name: str) -> Path:
    """For what can be made again. RTSCREEN_CACHE moves it."""
    return _private("RTSCREEN_CACHE", platformdirs.user_cache_path("rtscreen"), name)


def state_folder(name: str) -> Path:
    """For what running sessions tell each other. RTSCREEN_STATE moves it."""
    return _private("RTSCREEN_STATE", platformdirs.user_state_path("rtscreen"), name)
