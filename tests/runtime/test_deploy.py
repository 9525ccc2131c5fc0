import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from rtscreen.messaging.address import PORTS
from rtscreen.sources import network
from rtscreen_drivers.emotiv import quota
from rtscreen_drivers.system_libraries import LIBRARIES
from tests.support.namespaces import two_computers
from tests.support.processes import started

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"

SENDER = """
import time, pylsl
from rtscreen.sources.network import configure
configure(network=True)
outlet = pylsl.StreamOutlet(pylsl.StreamInfo("bed", "EEG", 1, 50, "float32", "bed"))
print("sending", flush=True)
while True:
    outlet.push_sample([7.0])
    time.sleep(0.02)
"""
READER = """
import sys, pylsl
from rtscreen.sources.network import configure
configure(sys.argv[2:])
found = pylsl.resolve_byprop("name", "bed", timeout=float(sys.argv[1]))
print(pylsl.StreamInlet(found[0]).pull_sample(30)[0] if found else "nothing")
"""
KNOCK = "import socket, sys; socket.create_connection((sys.argv[1], 16572), 0.5)"


def test_the_firewall_covers_lsl_and_not_the_monitors():
    first, last = re.search(r"dport (\d+)-(\d+)", (DEPLOY / "firewall.nft").read_text()).groups()
    assert (int(first), int(last)) == (16571, 16571 + network.PORTS)
    assert int(last) < PORTS[0]


def test_the_firewall_keeps_a_stream_from_other_computers():
    if not shutil.which("nft"):
        pytest.skip("nft is not installed")
    with (
        two_computers() as (bed, other),
        started("-c", SENDER, command=(*bed.enter, sys.executable)) as sender,
    ):

        def read(computer, seconds, *peers):
            return computer.run(sys.executable, "-c", READER, seconds, *peers).stdout.strip()

        def reachable():
            return other.run(sys.executable, "-c", KNOCK, bed.address).returncode == 0

        assert sender.stdout.readline()
        assert read(other, 30, bed.address) == "[7.0]"
        assert reachable()
        if (allowed := bed.run("nft", "list", "ruleset")).returncode:
            pytest.skip(f"nftables is not permitted: {allowed.stderr}")
        for _ in range(2):
            bed.run("nft", "-f", DEPLOY / "firewall.nft", check=True)
        assert read(other, 1, bed.address) == "nothing"
        assert not reachable()
        assert read(bed, 30) == "[7.0]"
        bed.run("nft", f"add element inet rtscreen peers {{ {other.address} }}", check=True)
        assert read(other, 30, bed.address) == "[7.0]"


def test_systemd_accepts_the_units(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed")
    for unit in (DEPLOY / "systemd").glob("*.service"):  # it wants their programs to exist
        text = re.sub(r"(?m)^(Exec\w+)=\S+", rf"\1={sys.executable}", unit.read_text())
        (tmp_path / unit.name).write_text(text)
    (tmp_path / "rtscreen@.service.d").mkdir()
    shutil.copy(DEPLOY / "systemd/monitors.conf", tmp_path / "rtscreen@.service.d")
    units = [tmp_path / "rtscreen@bed1.service", tmp_path / "rtscreen-firewall.service"]
    result = subprocess.run(["systemd-analyze", "verify", *units], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "rtscreen" not in result.stderr  # an unknown setting is only a warning


@pytest.mark.parametrize("name", ["cpu", "tensorrt"])
def test_a_container_gets_all_that_the_package_is_built_from(name):
    text = (DEPLOY / f"{name}.Dockerfile").read_text()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    copied = {path for line in re.findall(r"(?m)^COPY (\w.*) \S+$", text) for path in line.split()}
    packages = project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    assert {package.split("/")[0] for package in packages} < copied
    assert all((ROOT / path).exists() for path in copied)
    assert all(library.package in text for library in LIBRARIES)
    extras = re.search(r'"\.\[(.*)\]"', text)[1].replace("${ENGINE}", "tensorrt,tensorrt-rtx")
    assert set(extras.split(",")) <= set(project["project"]["optional-dependencies"])


def test_the_service_takes_emotivs_credentials_and_limits_its_sessions():
    lines = (DEPLOY / "systemd/rtscreen@.service").read_text().splitlines()
    assert "EnvironmentFile=-/etc/rtscreen/%i.env" in lines
    assert f"Environment={quota.LIMIT}=24" in lines
