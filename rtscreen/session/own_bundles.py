"""Whether a model is the bundle that scored a stored session. A name does not settle that."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from rtscreen.errors import UserError
from rtscreen.events import Event, Notice, Started, Window
from rtscreen.reporting.event_log import Record
from rtscreen.scoring.model import Model, Models, load_models

TOLERANCE = 0.02  # between a live score and the same window's now, on whatever engine
ANOTHER_BUNDLE = "another-bundle"  # the code of the notice
# The first release recorded no digests. In its sessions, the shipped name means this bundle.
FIRST_SHIPPED = {"depression": "1468c7ddf0279c268a9877a985a3f303ae9a5ae3df8b8d3a3b7fe953b6d69ad0"}


class NotAtHandError(UserError):
    """A session's own bundle is missing, or another has taken its place."""


def own_digests(started: Started | None) -> dict[str, str]:
    """Return the digest of each of the session's models, by name. It is empty where unknown."""
    pairs = zip_longest(started.models, started.model_files) if started else ()
    return {info.name: info.digest or FIRST_SHIPPED.get(file, "") for info, file in pairs if info}


def own_models(started: Started | None, models: Models) -> list[Model]:
    """Load the session's models, and refuse any that its record shows to be another bundle."""
    try:
        loaded = load_models(models)
    except UserError as error:
        raise NotAtHandError(str(error)) from error
    digests = own_digests(started)
    for model in loaded:
        if (own := digests.get(model.name)) and own != model.digest:
            raise NotAtHandError(
                f"the model {model.name} is not the bundle that scored the session, whose SHA-256 "
                f"begins {own[:12]}. Give that one with --model, or use `rtscreen screen`."
            )
    return loaded


def telling_other_bundles(
    folder: Path, started: Started | None, models: Sequence[Model], events: Iterable[Event]
) -> Iterator[Event]:
    """Pass a screening's events on, with a notice for each model that is not the session's own.

    Where the session has no digest, the first score that differs from a stored one tells.
    """
    digests, unsettled = own_digests(started), set()
    for model in models if digests else ():
        if model.digest in digests.values():
            continue
        if digests.get(model.name) == "":
            unsettled.add(model.name)
        else:
            yield _notice(model.name, digests)
    stored = stored_scores(Record(folder)) if unsettled else {}
    for event in events:
        if isinstance(event, Window) and event.model in unsettled and differs(event, stored):
            unsettled.remove(event.model)
            yield _notice(event.model, digests)
        yield event


def stored_scores(events: Iterable[Event]) -> dict[tuple[str, int], dict[str, float]]:
    """Return each window's scores, by model and index."""
    return {(e.model, e.index): e.scores for e in events if isinstance(e, Window)}


def differs(window: Window, stored: dict[tuple[str, int], dict[str, float]]) -> bool:
    before = stored.get((window.model, window.index), {})
    return any(abs(was - window.scores.get(name, -1)) > TOLERANCE for name, was in before.items())


def _notice(name: str, digests: dict[str, str]) -> Notice:
    own = ", ".join(
        f"{each} (SHA-256 {digest[:12]}...)" if digest else each for each, digest in digests.items()
    )
    return Notice(
        ANOTHER_BUNDLE,
        f"The model {name} is another bundle than the session's own, {own}, so these are not the "
        "session's results. Those stay as stored: `rtscreen report` shows them.",
    )
