"""`review` in a real window, worked by mouse and keyboard."""

import json
import os
import shutil
import subprocess
import time

import pytest

from rtscreen.files import marks_path, open_recording
from tests.support.processes import assert_refused, cli, started, wait_until
from tests.support.signals import eeg, write_edf

HEADLESS = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "MPLBACKEND"}


@pytest.mark.skipif(not os.path.exists("/proc"), reason="other systems always have a display")  # noqa: PTH110
def test_without_a_display_it_says_so(edf):
    assert_refused(cli("review", edf, env=HEADLESS), "no display")
