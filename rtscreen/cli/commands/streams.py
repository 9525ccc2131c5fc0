from typing import TYPE_CHECKING, Annotated

from typer import Option

from rtscreen.cli.options.shared import Json, with_overrides
from rtscreen.cli.output import print_json, tell
from rtscreen.escaping import printable

if TYPE_CHECKING:
    from rtscreen.layout.header import Overrides


@with_overrides
def streams(
    *,
    model: Annotated[list[str] | None, Option(metavar="M", help="[default: the shipped]")] = None,
    peer: Annotated[list[str] | None, Option(metavar="HOST", help="Look there too.")] = None,
    json: Json = False,
    overrides: "Overrides",
) -> None:
    """List what is on LSL, and which models fit it."""
    from rtscreen.api.streams import streams

    listed = streams(model or (), peer=peer or (), overrides=overrides)
    if not listed:
        tell("Nothing is on LSL. Start a sender; for one on another computer, add --peer HOST.")
    for facts in listed:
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
