"""The command line. Each command parses, calls one function and prints; it imports when run."""

import atexit
import gc
import os
import sys
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import Annotated

import typer

from rtscreen.cli import commands, standard_streams
from rtscreen.errors import UserError
from rtscreen.escaping import printable
from rtscreen.extras import how_to_install

app = typer.Typer(
    help="Screens for mental-health conditions from live EEG. A research aid, not a diagnosis.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


def _add_commands(group: typer.Typer, package: ModuleType) -> None:
    """Each module holds the command of its name, and each package a group of commands."""
    for found in iter_modules(package.__path__):
        module = import_module(f"{package.__name__}.{found.name}")
        if found.ispkg:
            inner = typer.Typer(help=module.__doc__, no_args_is_help=True, rich_markup_mode=None)
            _add_commands(inner, module)
            group.add_typer(inner, name=found.name)
        else:
            name = found.name.rstrip("_")  # `import` is Python's word
            group.command(name)(getattr(module, found.name))


_add_commands(app, commands)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("rtscreen", version("rtscreen"))
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # Our matrices are small: a BLAS pool would only spin. Folds and models run side by side.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    atexit.register(gc.freeze)  # or else Python's last search for garbage takes up to a second
    standard_streams.prepare()
    try:
        try:
            app(prog_name="rtscreen")
        finally:
            standard_streams.flush_output()
    except UserError as error:
        _fail(str(error))
    except OSError as error:
        if standard_streams.lost_reader(error):
            sys.exit(1)
        _fail(f"{error.filename or 'a file'}: {error.strerror or error}.")
    except ModuleNotFoundError as error:
        if not (remedy := how_to_install(error.name)):
            raise
        _fail(f"this needs {error.name}. In rtscreen's folder, run: {remedy}")


def _fail(message: str) -> None:
    print("rtscreen:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    sys.exit(2)
