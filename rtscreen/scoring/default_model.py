"""The shipped model runs where none is asked for, if it fits the source."""

from collections.abc import Iterator, Sequence

from rtscreen.bundle import person
from rtscreen.bundle.archive import lacks_amplifier
from rtscreen.errors import UserError
from rtscreen.events import Notice
from rtscreen.layout.header import Layout
from rtscreen.scoring.model import Model, Models, load_models
from rtscreen.stages.graph import Graph
from rtscreen.verdicts.setups import Declaration, find_setup

DEFAULT = "depression"


class Unasked(list[Model]):
    """Models that nobody asked for. They are left out, not refused, where they do not fit."""


def load_or_default(models: Models | None, engine: str) -> list[Model]:
    if isinstance(models, Unasked):
        return models
    return Unasked(load_models(DEFAULT, engine)) if models is None else load_models(models, engine)


def to_run(
    models: Sequence[Model], layout: Layout, declared: Declaration
) -> tuple[list[Model], list[Notice]]:
    """Return the models to run on this source, and notices of those left out or outdated."""
    kept, notices = [], list[Notice]()
    for model in models:
        try:
            if isinstance(models, Unasked):
                Graph(model.manifest.graph, layout)
            kept.append(model)
            notices += (Notice("older bundle", text) for text in _outdated(model, declared))
        except UserError as error:
            text = f"Measures only. The shipped model {model.name} does not fit: {error}"
            notices.append(Notice("measures only", text))
    return kept, notices


def _outdated(model: Model, declared: Declaration) -> Iterator[str]:
    """Say which checks a bundle of format 1 does not hold the facts for, and how to add them."""
    manifest, older = model.manifest, f"The model {model.name} is from an earlier rtscreen"
    if manifest.person and not manifest.person.startswith(f"{person.FORMAT}:"):
        yield (
            f"{older}, and cannot tell its person's code from one with the same letters and "
            "digits, such as P1-1 from P11. Make it again with `rtscreen train --participant`."
        )
    elif (setup := find_setup(manifest, declared.setup)) and lacks_amplifier(setup):
        yield (
            f"{older}, and cannot tell another amplifier from that of the set-up {setup.name}. "
            "Run `rtscreen validate` or `rtscreen train` on its cohort again."
        )
