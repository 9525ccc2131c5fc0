"""The shipped model runs where none is asked for, if it fits the source."""

from collections.abc import Sequence

from rtscreen.errors import UserError
from rtscreen.events import Notice
from rtscreen.layout.header import Layout
from rtscreen.scoring.model import Model, Models, load_models
from rtscreen.stages.graph import Graph

DEFAULT = "depression"


class Unasked(list[Model]):
    """Models that nobody asked for. They are left out, not refused, where they do not fit."""


def load_or_default(models: Models | None, engine: str) -> list[Model]:
    if isinstance(models, Unasked):
        return models
    return Unasked(load_models(DEFAULT, engine)) if models is None else load_models(models, engine)


def to_run(models: Sequence[Model], layout: Layout) -> tuple[list[Model], list[Notice]]:
    """Return the models to run on this source, and a notice for each that is left out."""
    kept, notices = [], []
    for model in models:
        try:
            if isinstance(models, Unasked):
                Graph(model.manifest.graph, layout)
            kept.append(model)
        except UserError as error:
            text = f"Measures only. The shipped model {model.name} does not fit: {error}"
            notices.append(Notice("measures only", text))
    return kept, notices
