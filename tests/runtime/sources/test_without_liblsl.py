"""On a Raspberry Pi or RHEL 9, pylsl's wheel comes without LSL's library."""

import os
import shutil
from pathlib import Path

import pylsl
import pytest

from rtscreen.events import Summary
from tests.support.processes import assert_refused, cli, events_of


@pytest.fixture(scope="module")
def bare(tmp_path_factory):
    """Runs a command with a copy of pylsl whose library does not load."""
    folder = tmp_path_factory.mktemp("bare")
    library = shutil.ignore_patterns("*.so*", "*.dylib", "*.dll")
    shutil.copytree(Path(pylsl.__file__).parent, folder / "pylsl", ignore=library)
    (broken := folder / "liblsl.so").touch()  # or one of this machine's might be found
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    env = os.environ | {"PYTHONPATH": path, "PYLSL_LIB": str(broken)}
    return lambda *arguments: cli(*arguments, env=env, cwd=folder)


@pytest.mark.parametrize(
    "command",
    [
        "streams",
        "demo",
        "stream simulated",
        "replay EDF",
        "run --stream any --model none",
        "run --file EDF --publish --model none",
    ],
)
def test_a_command_that_needs_lsl_says_how_to_get_it(bare, edf, command):
    arguments = (edf if word == "EDF" else word for word in command.split())
    assert_refused(bare(*arguments), "conda-forge liblsl", "PYLSL_LIB")


def test_doctor_says_how_to_get_it(bare):
    result = bare("doctor")
    assert (result.returncode, result.stderr) == (1, "")
    assert "conda-forge liblsl" in result.stdout
    assert "reference outputs are reproduced" in result.stdout


def test_files_and_devices_need_none(bare, edf, tmp_path):
    for command in (
        ("screen", edf),
        ("run", "--file", edf, "--speed", 100, "--duration", 8, "--out", tmp_path),
        ("run", "--device", "simulated", "--duration", 0.5),
        ("report", tmp_path),
    ):
        assert isinstance(events_of(bare(*command, "--json"))[-1], Summary)
    assert Path(bare("export", tmp_path).stdout.strip()).is_file()
