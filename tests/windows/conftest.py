"""Windows Python under Wine. `make test-windows` builds it, and names it in RTSCREEN_WINDOWS."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.wine import Windows, windows_path


@pytest.fixture(scope="session")
def windows(tmp_path_factory):
    if "RTSCREEN_WINDOWS" not in os.environ:
        pytest.skip("run `make test-windows`")
    root = Path(os.environ["RTSCREEN_WINDOWS"])
    python, home = root / "python", tmp_path_factory.mktemp("wine") / "Zoë Müller's données"
    home.mkdir()
    # Nothing of this machine's Python or rtscreen goes along: the installed wheel is under test.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "RTSCREEN"))}
    inherited.pop("DISPLAY", None)
    libraries = "ucrtbase,msvcp140,vcruntime140,vcruntime140_1,msvcp140_1"
    env = inherited | {
        "LC_ALL": "C.UTF-8",
        "ORT_DISABLE_TELEMETRY": "1",
        "RTSCREEN_CACHE": windows_path(home / "cache"),
        "RTSCREEN_STATE": windows_path(home / "state"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": f"{libraries}=n,b;mscoree,mshtml,winedbg.exe=",
        "WINEPATH": f"{windows_path(python)};{windows_path(python / 'Library' / 'bin')}",
        "WINEPREFIX": str(root / "drive"),
    }
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    (root / "drive").mkdir(exist_ok=True)
    # A server that stays saves seconds for each command, and no service inherits a test's pipes.
    subprocess.run(["wineserver", "--persistent=120"], env=env, **quiet)
    try:
        subprocess.run(["wine", "winecfg", "-v", "win10"], env=env, check=True, **quiet)
        # Loading ONNX Runtime starts Wine's desktop, which would hold that command's pipes open.
        env["WINEDLLOVERRIDES"] += ";explorer.exe="
        yield Windows(python / "python.exe", home, env)
    finally:
        subprocess.run(["wineserver", "--kill"], env=env, **quiet)  # of this drive alone
