"""The protocol of an inference engine, and the names in an exported graph."""

from collections.abc import Mapping
from typing import Protocol

from rtscreen.values import Array

SCORES = "scores"  # output: (context, targets); the newest window is last
TOKENS, MASK, NEXT_TOKENS = "tokens", "mask", "next_tokens"  # only where there is context


class Engine(Protocol):
    name: str
    tolerance: float  # how far its scores may be from a bundle's reference scores
    shapes: Mapping[str, tuple[int, ...]]  # of the inputs

    def run(self, inputs: Mapping[str, Array]) -> dict[str, Array]:
        """Run the graph once. The caller may keep the outputs."""
