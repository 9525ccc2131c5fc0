"""Where rtscreen keeps what is its own. Each folder is private to the user."""

import os
from itertools import takewhile
from pathlib import Path

import platformdirs


def make_private(folder: Path) -> Path:
    """Make a folder, and each missing one above it, for its owner alone. The rest are kept."""
    for missing in reversed([folder, *takewhile(lambda above: not above.exists(), folder.parents)]):
        missing.mkdir(mode=0o700, exist_ok=True)
    return folder


def _private(variable: str, default: Path, name: str) -> Path:
    return make_private(Path(os.environ.get(variable) or default) / name)


def cache_folder(name: str) -> Path:
    """For what can be made again. RTSCREEN_CACHE moves it."""
    return _private("RTSCREEN_CACHE", platformdirs.user_cache_path("rtscreen"), name)


def state_folder(name: str) -> Path:
    """For what running sessions tell each other. RTSCREEN_STATE moves it."""
    folder = _private("RTSCREEN_STATE", platformdirs.user_state_path("rtscreen"), name)
    folder.chmod(0o700)  # whoever can enter it can watch a session
    return folder.absolute()
