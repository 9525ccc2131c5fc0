"""The state that a model carries from window to window."""

import numpy as np

from rtscreen.engines.engine import MASK, NEXT_TOKENS, SCORES, TOKENS, Engine
from rtscreen.values import Array


class Context:
    """The tokens of the open block. Each window is encoded once."""

    def __init__(self, engine: Engine, size: int) -> None:
        self._engine, self.size = engine, size
        self._masks = np.tri(size, dtype=np.float32)[:, None, ::-1].copy()
        self.reset()

    def reset(self) -> None:
        self.filled = 0
        self._tokens = np.zeros(self._engine.shapes.get(TOKENS, ()), np.float32)

    def step(self, features: dict[str, Array], row: int) -> Array:
        """Add one window of a batch. Returns the scores of the block so far, (windows, targets)."""
        if self.filled == self.size:
            self.reset()
        inputs = {name: values[row : row + 1] for name, values in features.items()}
        if self.size > 1:
            inputs[TOKENS], inputs[MASK] = self._tokens, self._masks[self.filled]
        outputs = self._engine.run(inputs)
        self._tokens = outputs.get(NEXT_TOKENS, self._tokens)
        self.filled += 1
        return outputs[SCORES][-self.filled :]
