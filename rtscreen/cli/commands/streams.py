from typing import Annotated, Any

from typer import Option

from rtscreen.cli.options.shared import Json, with_overrides
from rtscreen.cli.output import print_json, tell
from rtscreen.escaping import printable


@with_overrides
def streams(
    *,
    model: Annotated[list[str] | None, Option(metavar="M", help="[default: the shipped]")] = None,
    peer: Annotated[list[str] | None, Option(metavar="HOST", help="Look there too.")] = None,
    json: Json = False,
    overrides: Any,
) -> None:
    """List what is on LSL, and which models fit it."""
    from rtscreen.api.streams import streams

    found = streams(model or (), peers=peer or (), overrides=overrides)
    if not found:
        tell("Nothing is on LSL. Start a sender; for one on another computer, add --peer HOST.")
    for facts in found:
        if json:
            print_json(facts)
            continue
        rate = f"{facts.sfreq:g} Hz" if facts.sfreq else "irregular"
        what = (facts.stream_type, facts.device, f"{facts.channels} channels", rate)
        print(printable(f"{facts.name}: {', '.join(filter(None, what))}, on {facts.host}"))
        rows = [f"Not EEG as it stands: {facts.problem}"] if facts.problem else []
        if not facts.problem:
            rows += [f"EEG: {' '.join(facts.eeg_channels)}"]
            rows += [f"Fits: {', '.join(facts.models) or 'no model; --model none records it'}"]
        for row in rows + [f"Not {name}: {why}" for name, why in facts.misfits.items()]:
            print(" ", printable(row))
