"""`--target`: what to learn, in place of a recipe's own targets."""

from collections.abc import Sequence

from msgspec.structs import replace

from rtscreen.bundle.manifest import Target
from rtscreen.errors import UserError


def parse_targets(texts: Sequence[str], known: Sequence[Target] = ()) -> tuple[Target, ...]:
    """Read each `NAME`, `NAME:state` or `NAME:trait`. A `known` name keeps its other settings."""
    by_name, targets = {target.name.casefold(): target for target in known}, []
    for text in [texts] if isinstance(texts, str) else texts:
        name, _, kind = (part.strip() for part in text.partition(":"))
        if not name or kind.lower() not in ("", "state", "trait"):
            raise UserError(f"--target is NAME, NAME:state or NAME:trait, not {text!r}.")
        target = by_name.get(name.casefold(), Target(name))
        targets.append(replace(target, kind=kind.lower() or target.kind))
    if len({target.name.casefold() for target in targets}) < len(targets):
        raise UserError("--target names one target twice. Name each once.")
    return tuple(targets)
