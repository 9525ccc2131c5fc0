"""CURVE keys. Each end has a folder with its own secret key and the public keys that it trusts."""

import re
from pathlib import Path
from typing import NamedTuple

import zmq
from zmq.auth.certs import load_certificate
from zmq.utils import z85

from rtscreen.errors import UserError

BEDS, MONITOR = "beds", "monitor"
SECRET, PUBLIC = ".key_secret", ".key"


class Keyring(NamedTuple):
    public: bytes
    secret: bytes
    trusted: list[bytes]


class KeyFolders(NamedTuple):
    beds: Path  # for each bedside computer
    monitor: Path  # for the monitor's computer


def keys(folder: str | Path, monitor: str = MONITOR) -> KeyFolders:
    """Make the keys of one monitor, and those of the beds unless `folder` has them already."""
    if monitor.lower() == BEDS or not re.fullmatch(r"[A-Za-z0-9][\w-]{0,63}", monitor, re.ASCII):
        raise UserError(f"--monitor is a name of letters and digits, other than {BEDS}.")
    made = KeyFolders(Path(folder, BEDS), Path(folder, monitor))
    if made.monitor.exists() or (made.beds / f"{monitor}{PUBLIC}").exists():
        raise UserError(
            f"{folder} has keys for {monitor} already, which are kept. "
            "To add a monitor, give --monitor NAME."
        )
    Path(folder).mkdir(mode=0o700, parents=True, exist_ok=True)
    if made.beds.exists():
        beds_public, _ = _read(made.beds / f"{BEDS}{SECRET}")
    else:
        beds_public = _new_pair(made.beds, BEDS)
    _write(made.beds / f"{monitor}{PUBLIC}", public=_new_pair(made.monitor, MONITOR))
    _write(made.monitor / f"{BEDS}{PUBLIC}", public=beds_public)
    return made


def read_keyring(folder: str | Path, role: str) -> Keyring:
    """`role` is BEDS or MONITOR."""
    own = Path(folder, f"{role}{SECRET}")
    trusted = [_read(path)[0] for path in sorted(Path(folder).glob(f"*{PUBLIC}"))]
    if not (own.is_file() and trusted):
        raise UserError(
            f"{folder} does not hold the keys of the {role}: {own.name}, and a {PUBLIC} file. "
            f"Give --keys the folder for the {role} that `rtscreen keys` made."
        )
    public, secret = _read(own)
    if secret is None or zmq.curve_public(secret) != public:
        raise _damaged(own)
    return Keyring(public, secret, trusted)


def _new_pair(folder: Path, role: str) -> bytes:
    public, secret = zmq.curve_keypair()
    folder.mkdir(mode=0o700)
    _write(folder / f"{role}{SECRET}", public=public, secret=secret)
    return public


def _write(path: Path, **pair: bytes) -> None:
    """As ZeroMQ's certificates, so that any of its bindings reads them, but private from birth."""
    path.touch(0o600, exist_ok=False)
    lines = (f'    {kind}-key = "{key.decode()}"\n' for kind, key in pair.items())
    path.write_text("metadata\ncurve\n" + "".join(lines))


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
