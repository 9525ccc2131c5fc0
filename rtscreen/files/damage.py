"""What the readers say of a file that is damaged or cut short."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rtscreen.errors import UserError


@contextmanager
def refusing(path: Path) -> Iterator[None]:
    """Turn any error in parsing into a UserError, without its text, which may name a patient."""
    try:
        yield
    except FileNotFoundError:
        raise UserError(
            f"{path} needs a file that is not there. Keep a recording's files together, "
            "under one name."
        ) from None
    except (PermissionError, UserError):
        raise
    except Exception:
        kind = path.name.upper().removesuffix(".GZ").rpartition(".")[2]
        raise UserError(
            f"{path} is damaged or cut short, or is not a continuous {kind} recording."
        ) from None


def lost_end(path: Path) -> str:
    return f"{path.name} has lost its end, where its markers and pauses are noted."


def cut_short(path: Path, samples: int, declared: int | None = None) -> str:
    whole = f"{samples} of its {declared}" if declared else f"{samples} whole"
    return f"{path.name} was cut short: it has {whole} samples."
