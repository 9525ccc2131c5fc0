"""`review` in a real window, worked by mouse and keyboard."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from rtscreen.files import marks_path, open_recording
from tests.support.processes import assert_refused, cli, started
from tests.support.signals import eeg, write_edf

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it needs X11")
HEADLESS = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "MPLBACKEND"}


def test_without_a_display_it_says_so(edf):
    assert_refused(cli("review", edf, env=HEADLESS), "no display")


@pytest.fixture
def desktop(tmp_path):
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("it needs Xvfb and xdotool")
    options = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1600x1000x24"]
    with started(*options, command=["Xvfb"]) as server:
        display = f":{server.stdout.readline().strip()}"
        mne = {"_MNE_FAKE_HOME_DIR": str(tmp_path), "MNE_BROWSE_RAW_SIZE": "8,8"}
        yield HEADLESS | mne | {"DISPLAY": display}
        server.terminate()
        server.wait()


@contextmanager
def reviewing(path, desktop):
    """Open the window and its dialog of labels; yield what works the mouse; then close it."""

    def xdotool(words):
        command = ["xdotool", *words.split()]
        return subprocess.check_output(command, env=desktop, text=True, timeout=100)

    def mouse(across, down, action=""):
        xdotool(f"mousemove {across * width:.0f} {down * height:.0f} sleep 0.1 {action}")

    with started("review", path, "--json", env=desktop) as process:
        window = xdotool("search --sync --onlyvisible --name rtscreen.review").strip()
        width, height = map(int, xdotool(f"getwindowgeometry {window}").split()[-1].split("x"))
        mouse(0.5, 0.5, f"windowfocus --sync {window} sleep 0.5 key a")
        xdotool("search --sync --onlyvisible --name Annotations windowmove --sync 1000 0 sleep 1")
        yield mouse
        xdotool(f"sleep 0.5 windowfocus --sync {window} key Escape")
        printed, told = process.communicate(timeout=100)
    assert (process.returncode, "Traceback" in told) == (0, False), told
    assert json.loads(printed)["marks"] == str(marks_path(path))


def test_what_is_marked_in_the_window_is_kept_and_can_be_unmarked(desktop, tmp_path):
    markers = (8.0, "1"), (9.0, r"$\nonsense$")
    path = write_edf(tmp_path / "a.edf", eeg(20), annotations=markers)
    name = (0.1, 0.445, "click 1")  # the middle electrode's
    drag = (0.3, 0.5, "mousedown 1"), (0.4, 0.5), (0.5, 0.5, "mouseup 1")

    def marks_after(moves, expected):
        """On a busy machine the window can miss a click, so start over up to twice."""
        marks = marks_path(path)
        before = marks.read_bytes() if marks.exists() else None
        for _ in range(3):
            marks.write_bytes(before) if before else marks.unlink(missing_ok=True)
            with reviewing(path, desktop) as mouse:
                for move in moves:
                    mouse(*move)
            if len(spans := open_recording(path).contents.bad_spans) == expected:
                break
        return spans

    electrode, span = marks_after((name, *drag), 2)
    assert electrode.channels == (open_recording(path).layout.names[1],)
    assert span[:2] == pytest.approx((2.2, 2.4), abs=0.5)
    assert marks_path(path).stat().st_mode & 0o077 == 0
    assert not marks_after((name, (0.4, 0.5, "click 3")), 0)
