"""Finds the calibration of a stored session, so that screening it gives the live scores again."""

from pathlib import Path
from typing import NamedTuple

from rtscreen.events import Calibrated, Notice, Started
from rtscreen.reporting.event_log import Record
from rtscreen.scoring.default_model import Unasked
from rtscreen.scoring.model import Model
from rtscreen.session.own_bundles import NotAtHandError, own_models


class Stored(NamedTuple):
    started: Started | None  # with the person's own model, if there was one
    models: list[Model]
    events: list[Calibrated | Notice]
    takeovers: dict[str, int]  # the first sample after the plan, by the digest of the bundle


def with_calibration(folder: Path, started: Started | None, models: list[Model]) -> Stored:
    """Where no model is asked for, the session's own takes its place, as it did live."""
    if not (started and started.calibrating):
        return Stored(started, models, [], {})
    unasked = isinstance(models, Unasked)
    if unasked and not started.models:
        models = Unasked()
    result = next((event for event in Record(folder) if isinstance(event, Calibrated)), None)
    if not (result and result.model):
        return Stored(started, models, [result] if result else [], {})
    started, digest = result.joining(started, folder), result.model.digest
    if unasked:
        try:
            models = Unasked([*own_models(started, started.model_files[0]), *models])
        except NotAtHandError as error:
            text = f"The session's own model is left out: {error}"
            return Stored(started, models, [Notice("model", text)], {})
    used = any(model.digest == digest for model in models)
    return Stored(started, models, [result] * used, {digest: result.sample})
