"""Training and evaluation, on the signal path that the bedside runs."""

from rtscreen_offline.evaluation import evaluate
from rtscreen_offline.training import train

__all__ = ["evaluate", "train"]
