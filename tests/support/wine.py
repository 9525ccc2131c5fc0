import subprocess
from pathlib import Path
from typing import NamedTuple

from tests.support.processes import started


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Windows(NamedTuple):
    """A Windows Python, at work in a folder with spaces and accents in its name."""

    executable: Path
    home: Path
    env: dict

    def start(self, *arguments):
        """Start Python with these arguments."""
        command, nothing = ("wine", self.executable), subprocess.DEVNULL
        options = {"cwd": self.home, "env": self.env, "stdin": nothing, "encoding": "utf-8"}
        return started(*arguments, command=command, **options)

    def python(self, *arguments, status=0):
        with self.start(*arguments) as process:
            out, errors = process.communicate(timeout=200)
        assert process.returncode == status, errors
        assert "Traceback" not in errors, errors
        return subprocess.CompletedProcess(arguments, status, out, errors)

    def rtscreen(self, *arguments, status=0):
        return self.python("-m", "rtscreen", *arguments, status=status)
