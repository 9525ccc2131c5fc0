"""The site file: defaults for `run`, so that the daily command is short."""

from collections.abc import Callable, Mapping
from configparser import ConfigParser
from pathlib import Path
from typing import Any, get_args, get_type_hints

from msgspec.structs import asdict

from rtscreen.errors import UserError
from rtscreen.layout.header import Overrides
from rtscreen.settings_file import read_toml
from rtscreen.sources.devices import Connection

NOT_KEYS = {"site", "participant", "out", "overrides", "publisher"}
NOT_KEYS |= {"study", "visit", "repeat", "new_participant", "other_headset"}
FOLDERS = {"sessions", "keys"}  # always relative to the site file
FILES = {
    "file",
    "model",
    "phases",
    "calibrate",
    "audio",
}  # relative to it, if they are there
REPEATABLE = {"model", "peer", "audio"}
PLANS = {"phases", "calibrate"}
SOURCES = ("stream", "device", "file")
# These describe the site file's own source. On another they would misname electrodes, misread the
# unit, or vouch for a set-up that is not in use.
OF_SOURCE = ("port", "serial", "board", "channels", "unit", "sfreq", "reference", "setup", "speed")
OF_ROOM = ("mains", "markers")  # true of any live source there, but not of a recording


def with_site_defaults(
    settings: type, given: Mapping[str, Any], tell: Callable[[str], object]
) -> dict[str, Any]:
    """Complete the `given` fields of `settings` from the site file, if they name one.

    The result may also hold `json`, which concerns only the command line.
    """
    given = {name: value for name, value in given.items() if value is not None}
    if "site" not in given:
        return given
    path = Path(given.pop("site"))
    stated = _read(path, get_type_hints(settings) | get_type_hints(Overrides) | {"json": bool})
    for name in ("overrides", "device"):  # the file has a key for each field of these two
        if isinstance(given.get(name), Overrides | Connection):
            given = {k: v for k, v in asdict(given.pop(name)).items() if v is not None} | given

    if _sources(stated) and _sources(given) and _sources(stated) != _sources(given):
        described = OF_SOURCE + OF_ROOM * ("file" in given)
        if unused := [name for name in described if name in stated and name not in given]:
            tell(
                f"The site file {path} is for another source, so these are not taken from it: "
                f"{', '.join(unused)}. Give any that hold for this source as options."
            )
        stated = {name: stated[name] for name in stated.keys() - {*SOURCES, *described}}
    if given.keys() & PLANS:  # a session has one plan
        stated = {name: value for name, value in stated.items() if name not in PLANS}
    merged: dict[str, Any] = stated | given
    overrides = Overrides(*(merged.pop(name, None) for name in Overrides.__struct_fields__))
    return merged | {"overrides": overrides}


def _read(path: Path, types: Mapping[str, object]) -> dict[str, object]:
    """Read each key as the type of the option that it names."""
    allowed = sorted(types.keys() - NOT_KEYS)
    stated: dict[str, object] = {}
    for key, value in read_toml(path, "the site file").items():
        name = key.strip().lower().replace("-", "_")
        if name not in allowed:
            raise UserError(
                f"the site file {path} cannot set `{key}`. It can set: {', '.join(allowed)}."
            )
        items = value if isinstance(value, list) else [value]
        if name in stated or any(isinstance(item, dict | list) for item in items):
            raise UserError(f"in the site file {path}, give `{key}` once, as a value or a list.")
        texts = list(map(str, items))
        if name in FOLDERS | FILES:
            beside = ((text, path.parent / Path(text).expanduser()) for text in texts)
            texts = [str(at) if name in FOLDERS or at.is_file() else text for text, at in beside]
        text, kinds = ",".join(texts), get_args(types[name]) or (types[name],)
        try:
            stated[name] = (texts or None) if name in REPEATABLE else _parse(name, text, kinds)
        except (KeyError, ValueError):
            wanted = {bool: "true or false", int: "a whole number", float: "a number"}[kinds[0]]
            raise UserError(
                f"in the site file {path}, `{key}` must be {wanted}, not `{text}`."
            ) from None
    return {name: value for name, value in stated.items() if value is not None}


def _parse(name: str, text: str, kinds: tuple[Any, ...]) -> object:
    if name == "channels":
        return tuple(map(str.strip, text.split(","))) if text else None
    if kinds[0] is bool:
        return ConfigParser.BOOLEAN_STATES[text.strip().lower()]
    return kinds[0](text) if kinds[0] in (int, float) else text


def _sources(options: Mapping[str, object]) -> dict[str, object]:
    """Return the sources that the options name, in a form in which they can be compared."""
    named = {name: str(options[name]) for name in SOURCES if name in options}
    return {
        name: Path(text).resolve() if name == "file" else text.lower() if name == "device" else text
        for name, text in named.items()
    }
