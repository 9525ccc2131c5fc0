"""What tells one LSL sender from another: the ids that we give, and those that we trust."""

import hashlib
import re
import secrets

# A Bluetooth address, or a serial number of g.tec's. Makers' apps name their streams after these.
_HARDWARE = re.compile(r"([\da-f]{2}:){5}[\da-f]{2}|[a-z]{2}-\d{4}\.\d\d\.\d\d")
_GENERATED = re.compile(r"-?\d{15,19}")  # pylsl's default: a hash of the stream's name and shape
_COPIED = re.compile(r"myuid\w*|(uid)?12345?6?|0+")  # from LSL's examples, or a placeholder
_NUMBERED = re.compile(r"\d|[ _-][a-z]$")  # one of several, as in SN4711 or headset-B


def own_id(serial: str | None = None) -> str:
    """Return a source id for our stream: the same for one serial number, and otherwise random.

    An ordinary inlet reconnects to any stream with the name and id of the one that it lost.
    """
    token = hashlib.sha256(serial.encode()).hexdigest()[:16] if serial else secrets.token_hex(8)
    return f"rtscreen 0x{token}"


def is_generated(source_id: str) -> bool:
    return bool(_GENERATED.fullmatch(source_id))


def names_a_headset(text: str, stream_name: str) -> bool:
    """Whether a source id or a serial number can belong to one headset alone.

    A mere word, such as MNE-LSL or openbcigui, names a program. The stream's name adds nothing.
    """
    text, name = text.strip().lower(), stream_name.lower()
    if _HARDWARE.search(text):
        return True
    if is_generated(text) or _COPIED.fullmatch(text):
        return False
    spelt_anyhow = r"[\W_]*".join(re.findall(r"[^\W_]+", name))
    return bool(_NUMBERED.search(re.sub(spelt_anyhow, "", text, count=1)))
