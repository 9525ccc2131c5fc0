"""Turns the bytes of a user's file into text."""

from charset_normalizer import CharsetMatch, from_bytes

# UTF-16 and UTF-32 are known by their byte-order marks. Latin-1 accepts any bytes.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def decode(data: bytes) -> CharsetMatch:
    """Return the decoded bytes: `str()` of the result is the text, and `.encoding` its encoding.

    The library may judge only one character's plausibility, so validity decides. It would
    otherwise take a short text that is rich in symbols for another encoding.
    """
    return from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=99,
        cp_isolation=ENCODINGS,
        preemptive_behaviour=False,
    )[0]
