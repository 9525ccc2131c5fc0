"""The base of every setting, and the name of every array."""

from typing import Any, TypeAlias

import msgspec
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


class Value(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A frozen, typed value, validated where it is decoded."""
