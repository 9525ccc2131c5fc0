"""The folders for rtscreen's cache and state. Each is private to the user."""

import os
from itertools import takewhile
from pathlib import Path

import platformdirs


def make_private(folder: Path) -> Path:
    """Create a folder and any missing parents, for the owner alone. Existing ones are unchanged."""
    for missing in reversed([folder, *takewhile(lambda above: not above.exists(), folder.parents)]):
        missing.mkdir(mode=0o700, exist_ok=True)
    return folder


def _private(variable: str, default: Path, name: str) -> Path:
    return make_private(Path(os.environ.get(variable) or default) / name)


def cache_folder(name: str) -> Path:
    """Return a folder for results that can be computed again. RTSCREEN_CACHE moves it."""
    return _private("RTSCREEN_CACHE", platformdirs.user_cache_path("rtscreen"), name)


def state_folder(name: str) -> Path:
    """Return a folder for the files that running sessions share. RTSCREEN_STATE moves it."""
    folder = _private("RTSCREEN_STATE", platformdirs.user_state_path("rtscreen"), name)
    folder.chmod(0o700)  # whoever can enter it can watch a session
    return folder.absolute()
