"""The command line. Each command parses, calls one function and prints; it imports when run."""

import os
import sys

import typer

from rtscreen.cli import demo, evaluate, inspect, monitor, replay, run, screen, train
from rtscreen.errors import UserError
from rtscreen.text import printable

COMMANDS = (
    demo.demo,
    run.run,
    replay.replay,
    screen.screen,
    monitor.monitor,
    inspect.inspect,
    evaluate.evaluate,
    train.train,
)
# The extra that brings each optional library.
EXTRAS = dict.fromkeys(("torch", "sklearn", "joblib", "onnx", "onnxscript", "safetensors"), "train")

app = typer.Typer(
    help="Screens for mental-health conditions from live EEG. A research aid, not a diagnosis.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in COMMANDS:
    app.command()(command)


def main() -> None:
    # Our matrices are small: a BLAS pool would only spin. Folds and models run side by side.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        app(prog_name="rtscreen")
    except UserError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename or 'a file'}: {error.strerror or error}.")
    except ModuleNotFoundError as error:
        if error.name not in EXTRAS:
            raise
        extra = EXTRAS[error.name]
        _fail(f'this needs {error.name}. In rtscreen\'s folder, run: pip install ".[{extra}]"')


def _fail(message: str) -> None:
    print("rtscreen:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)
    sys.exit(2)
