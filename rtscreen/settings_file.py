"""Reads the TOML that users write: site files, plans and recipes."""

import re
import tomllib
from pathlib import Path
from typing import Any

from rtscreen.decoding import decode
from rtscreen.errors import UserError

MAX_BYTES = 2**20
MAX_DEPTH = 16  # of tables and lists inside one another

# tomllib takes time and memory by the square of the parts of a dotted key: count those first.
_PART = r"""[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\."""
_DEEP_KEY = re.compile(rf"(?:^|[\[{{,])(?:{_PART}){{{MAX_DEPTH + 1}}}", re.MULTILINE)


class NotTomlError(UserError):
    """The text is within the limits, but breaks TOML's grammar."""


def read_toml(path: Path, what: str) -> dict[str, Any]:
    """Read a TOML file. Error messages call it `what`, such as `the site file`."""
    named = f"{what} {path}"
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"cannot read {named}: {error.strerror}.") from error
    if len(data) > MAX_BYTES:
        raise UserError(
            f"{named} is larger than the limit, {MAX_BYTES >> 20} MB. Is it the right file?"
        )
    return parse_toml(re.sub(r"\r\n?", "\n", str(decode(data))), named)


def parse_toml(text: str, named: str) -> dict[str, Any]:
    too_deep = UserError(f"{named} is nested deeper than the limit, {MAX_DEPTH} levels.")
    if _DEEP_KEY.search(text):
        raise too_deep
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise NotTomlError(f"{named} is not valid TOML: {error}.") from error
    if _deeper(table, MAX_DEPTH + 1):
        raise too_deep
    return table


def _deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return not levels or any(_deeper(item, levels - 1) for item in inner)
