"""The site file: defaults for `run`, so that the daily command is short."""

import functools
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from rtscreen.cli.output import tell
from rtscreen.errors import UserError
from rtscreen.settings_file import read_toml

PER_SESSION = {"site", "participant", "out"}
PATHS = {"file", "model", "phases", "audio", "sessions", "keys"}  # beside the file, if there
SOURCES = ("stream", "device", "file")
# True of the site file's own source. On another they would misname electrodes, misread the unit,
# or vouch for a set-up that is not in use.
OF_SOURCE = ("port", "serial", "board", "channels", "unit", "sfreq", "reference", "setup", "speed")
OF_ROOM = ("mains", "markers")  # true of any live source there, but not of a recording


def _load(context: Context, path: Path | None) -> None:
    if path is None:
        return
    options = {p.name: p for p in context.command.params if p.name and p.name not in PER_SESSION}
    stated: dict[str, Any] = {}
    for key, value in read_toml(path, "the site file").items():
        name = key.strip().lower().replace("-", "_")
        if name not in options:
            raise UserError(
                f"the site file {path} cannot set `{key}`. It can set: {', '.join(options)}."
            )
        values = value if isinstance(value, list) else [value]
        if name in stated or any(isinstance(item, dict | list) for item in values):
            raise UserError(f"in the site file {path}, give `{key}` once, as a value or a list.")
        if name in PATHS:
            beside = ((item, path.parent / Path(str(item)).expanduser()) for item in values)
            values = [
                there if there.is_file() or name in ("sessions", "keys") else item
                for item, there in beside
            ]
        texts = list(map(str, values))
        stated[name] = texts if options[name].multiple else ",".join(texts)

    # Defaults are looked up after all that was typed is parsed, so a callable one can depend on it.
    outranked = functools.cache(lambda: _outranked(context, path, stated))

    def default(name: str) -> Any:
        return options[name].default if name in outranked() else stated[name]

    context.default_map = stated | {
        name: functools.partial(default, name)
        for name in stated.keys() & {*SOURCES, *OF_SOURCE, *OF_ROOM}
    }


def _outranked(context: Context, path: Path, stated: dict[str, Any]) -> set[str]:
    """The keys that do not hold, because the command line names another source. It says which."""
    typed = {
        name: str(value)
        for name, value in context.params.items()
        if getattr(context.get_parameter_source(name), "name", None) == "COMMANDLINE"
    }
    own, given = _sources(stated), _sources(typed)
    if not own or not given or own == given:
        return set()
    described = OF_SOURCE + OF_ROOM * ("file" in given)
    if unused := [name for name in described if name in stated and name not in typed]:
        tell(
            f"The site file {path} is for another source, so these are not taken from it: "
            f"{', '.join(unused)}. Give any that hold for this source as options."
        )
    return {*SOURCES, *described}


def _sources(values: dict[str, Any]) -> dict[str, object]:
    found = {name: str(values[name]) for name in SOURCES if name in values}
    return {
        name: Path(text).resolve() if name == "file" else text.lower() if name == "device" else text
        for name, text in found.items()
    }


Site = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        envvar="RTSCREEN_SITE",
        callback=_load,
        is_eager=True,
        help="A TOML file of defaults for these options.",
    ),
]
