"""Each command's options are its Python twin's."""

import inspect
import subprocess
import sys
from pathlib import Path
from typing import Unpack, get_args, get_origin, get_type_hints

import pytest
from typer.main import get_command

import rtscreen
import rtscreen_offline
from rtscreen.cli import app
from rtscreen_offline.api.options import Options


def commands_of(group, prefix=""):
    """Yield each command under its twin's name: `study_new` for `study new`."""
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands_of(command, f"{prefix}{name}_")
        else:
            yield prefix + name, command


COMMANDS = dict(commands_of(get_command(app)))
REQUIRED = inspect.Parameter.empty
OVERRIDES = set(rtscreen.Overrides.__struct_fields__)  # five options, and one keyword
RENAMED = {"from": "start"}
PRESENTATION = {"json", "monitor.show_unvalidated"}
PYTHON_ONLY = {
    "confirm",
    "stop",
    "tell",
    "on_measures",
    "on_summary",
}  # in place of Ctrl-C and of printing
TWINS_DEFAULT = {
    "validate.model": REQUIRED,  # it comes before two positional arguments that have no default
    "train.recipe": REQUIRED,  # likewise before `out`; it may be None
    # From Python the results are returned, so they need not be written.
    **{f"{command}.out": None for command in ("evaluate", "compare", "ablate", "explain")},
}


def plain(default):
    """An option that is left out is None on the command line, also where it is repeatable."""
    return None if default == () else str(default) if isinstance(default, Path) else default


def options_of(command):
    options = {}
    for option in COMMANDS[command].params:
        name = option.opts[0].removeprefix("--").replace("-", "_").lower()
        default = REQUIRED if option.required else plain(option.default)
        if not {name, f"{command}.{name}"} & PRESENTATION:
            options[RENAMED.get(name, name)] = TWINS_DEFAULT.get(f"{command}.{name}", default)
    if options.keys() >= OVERRIDES:
        options = {name: options[name] for name in options.keys() - OVERRIDES}
        options["overrides"] = rtscreen.Overrides()
    return options


def keywords_of(twin):
    keywords = {}
    for name, parameter in inspect.signature(twin).parameters.items():
        assert parameter.annotation is not parameter.empty, name
        if parameter.kind is parameter.VAR_KEYWORD:
            hint = get_type_hints(twin)[name]
            assert get_origin(hint) is Unpack, f"**{name} is not typed"
            names = get_type_hints(get_args(hint)[0])  # a TypedDict: its defaults are in Options
            keywords |= {name: plain(getattr(Options(), name)) for name in names}
        elif name not in PYTHON_ONLY:
            keywords[name] = plain(parameter.default)
    return keywords


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_and_its_twin_have_the_same_options_and_defaults(command):
    twin = getattr(rtscreen if command in dir(rtscreen) else rtscreen_offline, command)
    assert options_of(command) == keywords_of(twin)


def test_help_needs_no_numpy():
    script = "import sys, rtscreen.cli as c; c.app(['run', '--help'], standalone_mode=False)"
    script += "; assert 'numpy' not in sys.modules"
    assert b"--publish" in subprocess.check_output([sys.executable, "-c", script])


def test_an_unknown_keyword_is_refused():
    with pytest.raises(TypeError, match="json"):
        rtscreen.run(device="simulated", json=True)
