"""Ties a per-person model to its person, without naming them.

A seal is `2:salt:key`, where the key is a salted hash of the normalised participant code. The first
format, `salt:key`, hashed only the code's letters and digits, so only those can be compared.
"""

import hashlib
import secrets

from rtscreen.participants import identity

FORMAT = "2"


def seal(participant: str) -> str:
    salt = secrets.token_hex(8)
    return f"{FORMAT}:{salt}:{_key(identity(participant), salt)}"


def matches(sealed: str, participant: str | None) -> bool:
    if participant is None:
        return False
    match sealed.split(":"):
        case [version, salt, key] if version == FORMAT:
            return _key(identity(participant), salt) == key
        case [salt, key]:
            return _key("".join(filter(str.isalnum, participant.casefold())), salt) == key
    return False


def seal_serial(serial: str) -> str:
    """Return `salt:key`, by which a headset is recognised and cannot be named."""
    salt = secrets.token_hex(8)
    return f"{salt}:{_key(serial.strip().casefold(), salt)}"


def same_serial(sealed: str, serial: str) -> bool:
    salt, _, key = sealed.partition(":")
    return _key(serial.strip().casefold(), salt) == key


def _key(code: str, salt: str) -> str:
    return hashlib.pbkdf2_hmac("sha256", code.encode(), salt.encode(), 50_000).hex()
