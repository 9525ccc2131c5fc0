"""Ties a per-person model to its person, without naming them."""

import hashlib
import secrets


def seal(participant: str, salt: str | None = None) -> str:
    salt = salt or secrets.token_hex(8)
    code = "".join(filter(str.isalnum, participant.casefold()))
    key = hashlib.pbkdf2_hmac("sha256", code.encode(), salt.encode(), 50_000)
    return f"{salt}:{key.hex()}"


def matches(sealed: str, participant: str | None) -> bool:
    return participant is not None and seal(participant, sealed.partition(":")[0]) == sealed
