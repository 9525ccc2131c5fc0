"""Reading a session's events.jsonl, even if it is damaged or cut short."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

import msgspec

from rtscreen.errors import UserError
from rtscreen.events import LOG, VERSION, AnyEvent, decode

_TYPES = {kind.__struct_config__.tag for kind in get_args(AnyEvent)}
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
MOST_NAMED = 5  # lines or types in a remark


class _Head(msgspec.Struct):
    """What every event has, of any type and version."""

    type: str
    version: int = VERSION


_decode_head = msgspec.json.Decoder(_Head).decode


class Record:
    """Iterate for the events. Afterwards, `remarks` tells which lines were skipped."""

    def __init__(self, folder: Path) -> None:
        if not (folder / LOG).is_file():
            raise UserError(f"{folder} is no session's folder: it has no {LOG}.")
        self._folder = folder
        self.damaged: list[int] = []  # the numbers of lines
        self._unknown: set[str] = set()

    def __iter__(self) -> Iterator[AnyEvent]:
        self.damaged = []
        with (self._folder / LOG).open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    head = _decode_head(line)
                    if head.version > VERSION:
                        raise UserError(
                            f"{self._folder} comes from a newer rtscreen. Upgrade rtscreen."
                        )
                    if head.type in _TYPES:
                        yield decode(line)
                    else:
                        self._unknown.add(head.type[:40])
                except _UNREADABLE:
                    if line.strip():
                        self.damaged.append(number)

    @property
    def remarks(self) -> list[str]:
        passed = {
            "damaged lines": list(map(str, self.damaged)),
            "events of unknown types": sorted(self._unknown),
        }
        return [
            f"Passed over {what} in {LOG}: {', '.join(which[:MOST_NAMED])}"
            + (f" and {len(which) - MOST_NAMED} more." if len(which) > MOST_NAMED else ".")
            for what, which in passed.items()
            if which
        ]
