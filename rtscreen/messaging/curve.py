"""CURVE keys. Each end has a folder with its own secret key and the public keys that it trusts."""

import os
import re
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import zmq
from zmq.auth.certs import load_certificate
from zmq.utils import z85

from rtscreen.errors import UserError
from rtscreen.user_dirs import make_private, new_private_file, state_folder

BEDS, MONITOR = "beds", "monitor"
SECRET, PUBLIC = ".key_secret", ".key"


class Keyring(NamedTuple):
    public: bytes
    secret: bytes
    trusted: list[bytes]


class KeyFolders(NamedTuple):
    beds: Path  # for each bedside computer
    monitor: Path  # for the monitor's computer


def keys(folder: str | Path = "ward-keys", monitor: str = MONITOR) -> KeyFolders:
    """Make the keys of one monitor, and those of the beds unless `folder` has them already."""
    if monitor.lower() == BEDS or not re.fullmatch(r"[A-Za-z0-9][\w-]{0,63}", monitor, re.ASCII):
        raise UserError(f"--monitor is a name of letters and digits, other than {BEDS}.")
    folders = KeyFolders(Path(folder, BEDS), Path(folder, monitor))
    if folders.monitor.exists() or (folders.beds / f"{monitor}{PUBLIC}").exists():
        raise UserError(
            f"{folder} has keys for {monitor} already, which are kept. "
            "To add a monitor, give --monitor NAME."
        )
    make_private(Path(folder))
    if folders.beds.exists():
        beds_public, _ = _read(folders.beds / f"{BEDS}{SECRET}")
    else:
        beds_public = _new_pair(folders.beds, BEDS)
    _write(folders.beds / f"{monitor}{PUBLIC}", public=_new_pair(folders.monitor, MONITOR))
    _write(folders.monitor / f"{BEDS}{PUBLIC}", public=beds_public)
    return folders


def read_keyring(folder: str | Path, role: str) -> Keyring:
    """Read and check the keys of one end. `role` is BEDS or MONITOR."""
    secret_file = Path(folder, f"{role}{SECRET}")
    if Path(folder).exists() and not os.access(folder, os.R_OK | os.X_OK):
        raise UserError(f"you may not read the keys in {folder}. Ask to join its group.")
    trusted = [_read(path)[0] for path in sorted(Path(folder).glob(f"*{PUBLIC}"))]
    if not (secret_file.is_file() and trusted):
        raise UserError(
            f"{folder} does not hold the keys of the {role}: {secret_file.name}, and a {PUBLIC} "
            f"file. Give --keys the folder for the {role} that `rtscreen keys` made."
        )
    public, secret = _read(secret_file)
    if secret is None or zmq.curve_public(secret) != public:
        raise _damaged(secret_file)
    return Keyring(public, secret, trusted)


def own_keyring() -> Keyring:
    """Return this user's private key pair, which both ends use. It is made on first use."""
    file = state_folder("keys") / f"owner{SECRET}"
    if not file.exists():
        public, secret = zmq.curve_keypair()
        with tempfile.TemporaryDirectory(dir=file.parent) as aside, suppress(FileExistsError):
            _write(draft := Path(aside, file.name), public=public, secret=secret)
            os.link(draft, file)  # of two that start at once, both get the first one's whole file
    with suppress(UserError):
        public, stored = _read(file)
        if stored is not None and zmq.curve_public(stored) == public:
            return Keyring(public, stored, [public])
    raise UserError(f"the key {file} is damaged. Delete it, and a new one is made.")


def _new_pair(folder: Path, role: str) -> bytes:
    public, secret = zmq.curve_keypair()
    make_private(folder)
    _write(folder / f"{role}{SECRET}", public=public, secret=secret)
    return public


def _write(path: Path, **pair: bytes) -> None:
    """Write keys in ZeroMQ's certificate format, to a file that is private from the start."""
    new_private_file(path)
    lines = (f'    {kind}-key = "{key.decode()}"\n' for kind, key in pair.items())
    path.write_text("metadata\ncurve\n" + "".join(lines), "ascii")


def _read(path: Path) -> tuple[bytes, bytes | None]:
    try:
        pair = load_certificate(path)
    except ValueError as error:
        raise _damaged(path) from error
    if any(len(key) != 40 or set(key) - set(z85.Z85CHARS) for key in pair if key is not None):
        raise _damaged(path)
    return pair


def _damaged(path: Path) -> UserError:
    return UserError(f"the key {path} is damaged. Copy it again.")
