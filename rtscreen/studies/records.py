"""What a study stores of each change. The register is an index of these records."""

import getpass
from datetime import datetime
from typing import Literal, TypeAlias

import msgspec
from msgspec import field

from rtscreen.layout.header import NO_OVERRIDES, Layout, Overrides

VERSION = 1
UseKind: TypeAlias = Literal["bundle", "validation", "result", "export"]


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="microseconds")


def _account() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container may run as a number that has no name
        return ""


class Record(msgspec.Struct, kw_only=True, tag_field="type", tag=str.lower):
    version: Literal[1] = 1
    time: str = field(default_factory=_now)
    account: str = field(default_factory=_account)  # of the operator


class Headset(msgspec.Struct, frozen=True):
    """What tells one kind of equipment from another."""

    device: str | None
    sfreq: float
    electrodes: tuple[str, ...]
    reference: str | None

    @classmethod
    def of(cls, layout: Layout) -> "Headset":
        return cls(layout.device, layout.sfreq, tuple(sorted(layout.names)), layout.reference)


class Quality(msgspec.Struct, frozen=True):
    clean_seconds: float
    phases: dict[str, float] = {}  # the clean seconds of each
    marks: str = ""  # stands for the review that it was measured under
    unreadable: bool = False


class Recorded(Record):
    """One take of a visit."""

    participant: str
    visit: str
    number: int
    headset: Headset
    live: bool = False  # whether it was recorded into the study, and not added
    file: str = ""  # in the take's folder; empty where that is a session's
    overrides: Overrides = NO_OVERRIDES
    planned: dict[str, float] = {}  # the seconds of the plan's scored phases
    quality: Quality | None = None


class Imported(Record):
    """The values of a sheet: by participant, then visit (empty for the person), then column."""

    values: dict[str, dict[str, dict[str, str]]]


class Used(Record):
    """Something outside the study that rests on its people."""

    kind: UseKind
    path: str
    people: tuple[str, ...]  # their tokens
    digest: str = ""  # a bundle's


class Withdrawn(Record):
    person: str  # their token


Change: TypeAlias = Imported | Used | Withdrawn
