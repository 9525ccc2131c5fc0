"""The code that only Windows runs."""

import shutil

from rtscreen.events import Summary
from rtscreen.reporting.session_summary import read_events

PRIVATE = """
from pathlib import Path
from rtscreen.atomic import write_whole
from rtscreen.messaging.curve import keys
from rtscreen.session.outputs.folder import make_folder
make_folder("id", "used", ".")
write_whole(Path("table.csv"), b"1")
keys("keys")
"""
REPLACE = """
import threading
from pathlib import Path
from rtscreen.atomic import write_whole
path = Path("open.csv")
write_whole(path, b"old")
with path.open("rb") as reader:
    try:
        write_whole(path, b"refused")
    except PermissionError as error:
        print(error.filename, error.strerror, path.read_bytes())
    threading.Timer(0.2, reader.close).start()
    write_whole(path, b"new")
"""
# As Windows does when a console closes: call the handler on a new thread, then end the process.
CLOSE = """
import ctypes, os, sys, threading, time
from rtscreen.cli import main
def close(handler):
    time.sleep(2)
    os._exit(0 if handler(2) else 3)
def register(handler, add):
    threading.Thread(target=close, args=[handler]).start() if add else time.sleep(60)
ctypes.windll.kernel32.SetConsoleCtrlHandler = register
sys.argv[1:] = ["run", "--device", "simulated", "--out", "closed", "--json"]
main()
"""
AUDIO = """
from pathlib import Path
from rtscreen.session.guided.audio import start_player
print(start_player(Path("broken.mp3")).wait())
"""
ICA = """
import numpy as np
from rtscreen.stages import fast_ica, ica
given = np.random.default_rng(0).laplace(size=(4, 2000)), 128.0, np.array([0]), 4, 2
np.testing.assert_allclose(ica._cleaning_in_subprocess(*given), fast_ica.cleaning(*given))
"""


def test_what_is_private_gets_an_access_list(windows):
    """Wine turns an access list into a mode, where the group is the administrators."""
    (windows.home / "used").mkdir()
    (windows.home / "used").chmod(0o755)
    windows.python("-c", PRIVATE + "Path('plain').touch(0o600)")
    assert (windows.home / "plain").stat().st_mode & 0o007
    for name in ("used", "used/events.jsonl", "table.csv", "keys", "keys/beds/beds.key_secret"):
        assert (windows.home / name).stat().st_mode & 0o007 == 0, name


def test_an_open_file_is_waited_for_and_then_named(windows):
    printed = windows.python("-c", REPLACE).stdout
    assert printed.startswith("open.csv it is read-only, or open in another program")
    assert printed.strip().endswith("b'old'")
    assert (windows.home / "open.csv").read_bytes() == b"new"
    assert not list(windows.home.glob(".*.partial"))


def test_closing_the_console_leaves_a_report(windows):
    windows.python("-c", CLOSE)
    assert (windows.home / "closed" / "report.html").exists()
    assert isinstance(list(read_events(windows.home / "closed"))[-1], Summary)


def test_a_file_that_does_not_play_has_a_failures_status(windows):
    shutil.copy(__file__, windows.home / "broken.mp3")
    assert windows.python("-c", AUDIO).stdout.strip() == "1"


def test_ica_is_fitted_away_from_the_console(windows):
    windows.python("-c", ICA)
