"""The product as it is installed: outside the checkout, and without torch."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rtscreen.events import Summary
from tests.support.processes import assert_refused, events_of

ROOT = Path(__file__).parents[3]


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def succeed(*command, cwd):
    result = run(*command, cwd=cwd)
    assert result.returncode == 0, result.stderr


@pytest.mark.timeout(600)
def test_a_wheel_and_a_git_url_both_run_the_demo(tmp_path):
    source, scripts = (
        tmp_path / "source",
        tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin"),
    )
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "sessions", "__pycache__"))
    author = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    for step in (("init",), ("add", "."), (*author, "commit", "-m", "Copy the tree")):
        succeed("git", *step, cwd=source)
    succeed(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, cwd=source)
    succeed(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    pip = (sys.executable, "-m", "pip", "--python", scripts / "python")
    for origin in (next(tmp_path.glob("*.whl")), f"git+{source.as_uri()}"):
        succeed(*pip, "uninstall", "--yes", "rtscreen", cwd=tmp_path)
        succeed(*pip, "install", "--no-compile", origin, cwd=tmp_path)
        demo = run(scripts / "rtscreen", "demo", "--duration", "4", "--json", cwd=tmp_path)
        summary = events_of(demo)[-1]
        assert isinstance(summary, Summary)
        assert summary.usable_windows == 1
    train = run(
        scripts / "rtscreen", "train", ".", "--recipe", "depression", "--out", "m", cwd=tmp_path
    )
    assert_refused(train, ".[train]")
