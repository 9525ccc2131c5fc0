"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

if TYPE_CHECKING:
    from rtscreen.layout.header import Overrides

Command = Callable[..., None]

Json = Annotated[bool, Option("--json", help="Print JSON lines, and nothing else.")]
Model = Annotated[
    list[str] | None,
    Option(
        metavar="M", help="A bundle, a shipped model or none; repeatable. [default: depression]"
    ),
]
Setup = Annotated[
    str | None, Option(metavar="NAME", help="The set-up in use. Without it no score is shown.")
]
ShowUnvalidated = Annotated[
    bool, Option("--show-unvalidated", help="Show scores that have no grounds, marked as such.")
]
Participant = Annotated[str | None, Option(metavar="CODE", help="Such as P017; never a name.")]
Prevalence = Annotated[
    float | None,
    Option(metavar="SHARE", help="At your site, such as 0.1; for PPV and NPV."),
]
Engine = Annotated[str, Option(metavar="NAME", help="auto, onnxruntime, tensorrt or tensorrt-rtx.")]
Out = Annotated[Path | None, Option(metavar="DIR", help="The session's folder.")]
Network = Annotated[bool, Option("--network", help="Let other computers discover the stream.")]
Port = Annotated[str | None, Option(metavar="WHERE", help="A device's serial port or address.")]
Serial = Annotated[str | None, Option(metavar="ID", help="Which device, where there are several.")]
Board = Annotated[str | None, Option(metavar="NAME", help="For the device brainflow: which board.")]
Cohort = Annotated[Path, Argument(help="A study, a known data set's folder, or a CSV.")]
Recipe = Annotated[str, Option(metavar="R", help="A named recipe, or a TOML file.")]
Epochs = Annotated[int | None, Option(metavar="N", help="[default: the recipe's]")]


def given_options(context: Context, *presentation: str) -> dict[str, Any]:
    """Return what the user gave, as keywords for the twin, less `overrides` and `presentation`."""
    return {
        name: context.params[name]
        for name in context.params.keys()
        - {*inspect.signature(_overrides).parameters, *presentation}
        if getattr(context.get_parameter_source(name), "name", None) != "DEFAULT"
    }


def grouped(name: str, build: Callable[..., object]) -> Callable[[Command], Command]:
    """Show `build`'s parameters as options, and pass its result as the parameter `name`."""
    group = [p.replace(kind=p.KEYWORD_ONLY) for p in inspect.signature(build).parameters.values()]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**values: object) -> None:
            built = build(**{parameter.name: values.pop(parameter.name) for parameter in group})
            command(**values, **{name: built})

        kept = [p for p in inspect.signature(command).parameters.values() if p.name != name]
        wrapper.__signature__ = inspect.Signature(kept + group)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {p.name: p.annotation for p in kept + group}
        return wrapper

    return decorate


def _overrides(
    channels: Annotated[
        str | None,
        Option(metavar="A,B,...", help="Electrodes in order (- skips one), or OLD=NEW pairs."),
    ] = None,
    unit: Annotated[str | None, Option(metavar="U", help="uV, mV, V or counts.")] = None,
    sfreq: Annotated[float | None, Option(metavar="HZ", help="Samples a second.")] = None,
    mains: Annotated[int | None, Option(metavar="HZ", help="50 or 60.")] = None,
    reference: Annotated[str | None, Option(metavar="NAME", help="Such as linked-ears.")] = None,
) -> "Overrides":
    from rtscreen.layout.header import Overrides

    names = tuple(name.strip() for name in channels.split(",")) if channels else None
    return Overrides(names, unit, sfreq, mains, reference)


with_overrides = grouped("overrides", _overrides)
