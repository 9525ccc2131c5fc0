import textwrap
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from rtscreen.cli.options.shared import Json, with_overrides
from rtscreen.cli.output import print_json
from rtscreen.escaping import printable

if TYPE_CHECKING:
    from rtscreen.api.inspect import BundleFacts, RecordingFacts
    from rtscreen.layout.header import Overrides

MOST_GAPS = 5


@with_overrides
def inspect(
    file: Annotated[str, Argument(help="A recording, a session's folder, or a model.")],
    *,
    json: Json = False,
    overrides: "Overrides",
) -> None:
    """Say what a recording or a model holds."""
    from rtscreen.api.inspect import RecordingFacts, inspect

    facts = inspect(file, overrides)
    if json:
        print_json(facts)
        return
    for name, text in _recording(facts) if isinstance(facts, RecordingFacts) else _bundle(facts):
        if text:
            print(textwrap.fill(f"{name:<11} {printable(text)}", 100, subsequent_indent=" " * 12))


def _recording(facts: "RecordingFacts") -> list[tuple[str, str | None]]:
    gaps = [f"{gap.seconds:.3f} s at {gap.start:.1f} s ({gap.cause})" for gap in facts.gaps]
    more = f", and {len(gaps) - MOST_GAPS} more" if len(gaps) > MOST_GAPS else ""
    return [
        ("Recording", facts.source),
        ("Signal", f"{facts.seconds:g} s at {facts.sfreq:g} Hz"),
        ("Device", facts.device),
        ("Reference", facts.reference),
        ("EEG", " ".join(facts.eeg_channels)),
        ("RMS, µV", ", ".join(f"{name} {round(rms, 2):.4g}" for name, rms in facts.rms_uv.items())),
        ("Gaps", ", ".join(gaps[:MOST_GAPS]) + more or "none"),
        ("Markers", str(facts.markers)),
        *(("Notice", notice) for notice in facts.notices),
    ]


def _bundle(facts: "BundleFacts") -> list[tuple[str, str | None]]:
    from rtscreen.wording import SIMULATED

    return [
        ("Model", f"{facts.model}, {SIMULATED}" if facts.simulated else facts.model),
        ("Recipe", facts.recipe),
        ("Electrodes", ", ".join(" or ".join(choices) for choices in facts.electrodes)),
        (
            "Windows",
            f"{facts.window_seconds:g} s at {facts.sfreq:g} Hz, {facts.context} in context",
        ),
        ("Targets", ", ".join(f"{target.name} ({target.kind})" for target in facts.targets)),
        *facts.card_lines,
    ]
