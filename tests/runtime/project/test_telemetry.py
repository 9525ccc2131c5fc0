"""Nothing leaves the machine. Each program is traced in a network of its own, with no way out."""

import os
import re
import shutil
import subprocess
import sys
from ipaddress import ip_address

import pytest

from tests.support.cohorts import planted_cohort
from tests.support.processes import RTSCREEN

# An empty /run hides the system's name services, which would look a name up on our behalf.
SEAL = 'ip link set lo up && mount -t tmpfs none /run && exec "$@"'
SEALED = ("unshare", "--map-root-user", "--net", "--mount", "sh", "-c", SEAL, "sh")
TRACE = ("strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=connect,sendto,sendmsg,sendmmsg")
PEER = re.compile(r'sin6?_port=htons\((\d+)\)[^}]*?"([0-9a-f.:]+)"')
NAME_SERVICE = re.compile(r'sun_path="([^"]*(?:resolve|avahi)[^"]*)"')


@pytest.fixture
def traced(tmp_path):
    """Runs a command, and gives whom it tried to reach and what it left in a new home folder."""
    for tool in ("unshare", "ip", "strace"):
        if not shutil.which(tool):
            pytest.skip(f"it needs Linux, with {tool}")
    if (tried := subprocess.run([*SEALED, *TRACE, "true"], capture_output=True)).returncode:
        pytest.skip(f"namespaces or tracing are not permitted: {tried.stderr}")
    (home := tmp_path / "home").mkdir()
    # As a user's shell: without ORT_DISABLE_TELEMETRY, or the variables by which it knows a CI.
    kept = ("PATH", "PYTHONPATH", "OMP_NUM_THREADS")
    environment = {name: os.environ[name] for name in kept if name in os.environ}

    def run(*command):
        log = tmp_path / "trace"
        done = subprocess.run(
            [*SEALED, *TRACE, "-o", log, *map(str, command)],
            env=environment | {"HOME": str(home)},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=280,
        )
        assert done.returncode == 0, done.stderr
        calls = log.read_text()
        reached = {
            f"{host}:{port}"
            for port, host in PEER.findall(calls)
            if port == "53" or not ip_address(host.removeprefix("::ffff:")).is_loopback
        }
        files = (path.relative_to(home) for path in home.rglob("*") if path.is_file())
        left = [str(file) for file in files if re.search("(?i)microsoft|onnx|deviceid", str(file))]
        return reached | set(NAME_SERVICE.findall(calls)), left

    return run


def test_the_trace_sees_onnx_runtime_when_it_is_left_alone(traced):
    reached, left = traced(sys.executable, "-c", "import onnxruntime, time; time.sleep(12)")
    assert reached
    assert left


def test_a_session_calls_nobody(traced):
    assert traced(*RTSCREEN, "demo", "--duration", 12, "--out", "session") == (set(), [])


def test_screening_calls_nobody(traced, edf):
    assert traced(*RTSCREEN, "screen", edf) == (set(), [])


def test_training_calls_nobody(traced, tmp_path):
    options = ("--recipe", "depression-robust", "--epochs", 1, "--out", "own.rtmodel")
    assert traced(*RTSCREEN, "train", planted_cohort(tmp_path), *options) == (set(), [])


@pytest.mark.parametrize("package", ["rtscreen", "rtscreen_offline", "rtscreen_models"])
def test_each_package_turns_telemetry_off_before_onnx_runtime_loads(traced, package):
    assert traced(sys.executable, "-c", f"import {package}, onnxruntime") == (set(), [])
