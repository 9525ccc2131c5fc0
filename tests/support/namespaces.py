"""Two computers on a cable of their own, made of network namespaces."""

import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import pytest

from tests.support.processes import started


class Computer(NamedTuple):
    address: str
    enter: tuple[str, ...]  # put before a command, it runs there

    def run(self, *command, **options):
        command = [*self.enter, *map(str, command)]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


@contextmanager
def two_computers():
    for tool in ("unshare", "nsenter", "ip"):
        if not shutil.which(tool):
            pytest.skip(f"network namespaces need Linux, with {tool}")
    with ExitStack() as stack:
        computers, create = [], ("unshare", "--map-root-user", "--net")
        for address in ("192.0.2.1", "192.0.2.2"):
            hold = (*create, "sh", "-c", "echo made; exec cat")
            holder = stack.enter_context(started(command=hold, stdin=subprocess.PIPE))
            if not holder.stdout.readline():
                pytest.skip(f"network namespaces are not permitted: {holder.stderr.read()}")
            enter = ("nsenter", "-t", str(holder.pid), "--user", "--net", "--preserve-credentials")
            computers.append(Computer(address, enter))
            create = (*enter, "unshare", "--net")
        cable = f"link add cable type veth peer name cable netns {holder.pid}"
        if (made := computers[0].run("ip", *cable.split())).returncode:
            pytest.skip(f"virtual cables are not permitted: {made.stderr}")
        for computer in computers:
            steps = f"addr add {computer.address}/24 dev cable\nlink set cable up\nlink set lo up\n"
            computer.run("ip", "-batch", "-", input=steps, check=True)
        yield computers
