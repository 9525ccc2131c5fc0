"""The site file: defaults for `run`, so that the daily command is short."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Option

from rtscreen.errors import UserError

PER_SESSION = {"site", "participant", "out"}
PATHS = {
    "file",
    "model",
    "phases",
    "audio",
    "sessions",
    "keys",
}  # beside the file, if they are there


def _load(context: Context, path: Path | None) -> None:
    if path is None:
        return
    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise UserError(f"the site file {path} is not valid TOML: {error}.") from error
    options = {p.name: p for p in context.command.params if p.name and p.name not in PER_SESSION}
    defaults: dict[str, Any] = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        if name not in options:
            raise UserError(
                f"the site file {path} cannot set `{key}`. It can set: {', '.join(options)}."
            )
        values = value if isinstance(value, list) else [value]
        if name in PATHS:
            beside = ((item, path.parent / Path(str(item)).expanduser()) for item in values)
            values = [
                there if there.is_file() or name in ("sessions", "keys") else item
                for item, there in beside
            ]
        texts = list(map(str, values))
        defaults[name] = texts if options[name].multiple else ",".join(texts)
    context.default_map = defaults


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
