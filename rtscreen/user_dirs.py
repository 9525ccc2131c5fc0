"""The folders for rtscreen's cache and state. Each is private to the user."""

import os
import sys
from itertools import takewhile
from pathlib import Path

import platformdirs

from rtscreen import windows_acl


def restrict(path: Path) -> Path:
    """Close a file or a folder to all but its owner."""
    if sys.platform == "win32":
        windows_acl.restrict(path)
    else:
        path.chmod(0o700 if path.is_dir() else 0o600)
    return path


def new_private_file(path: Path) -> None:
    """Create an empty file for the owner alone, or raise FileExistsError."""
    path.touch(0o600, exist_ok=False)
    if sys.platform == "win32":
        try:
            restrict(path)
        except OSError:
            path.unlink()
            raise


def make_private(folder: Path) -> Path:
    """Create a folder and any missing parents, for the owner alone. Existing ones are unchanged."""
    for missing in reversed([folder, *takewhile(lambda above: not above.exists(), folder.parents)]):
        new = not missing.exists()
        missing.mkdir(mode=0o700, exist_ok=True)
        if new and sys.platform == "win32":  # before Python 3.11.10 and 3.12.4, it ignores the mode
            restrict(missing)
    return folder


def _private(variable: str, default: Path, name: str) -> Path:
    return make_private(Path(os.environ.get(variable) or default) / name)


def cache_folder(name: str) -> Path:
    """Return a folder for results that can be computed again. RTSCREEN_CACHE moves it."""
    return _private("RTSCREEN_CACHE", platformdirs.user_cache_path("rtscreen"), name)


def state_folder(name: str) -> Path:
    """Return a folder for the files that running sessions share. RTSCREEN_STATE moves it."""
    folder = _private("RTSCREEN_STATE", platformdirs.user_state_path("rtscreen"), name)
    return restrict(folder).absolute()  # whoever can enter it can watch a session
