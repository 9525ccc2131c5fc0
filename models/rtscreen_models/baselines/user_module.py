"""A user's own torch module, by import path."""

import functools
import hashlib
import inspect
import secrets
import sys
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from rtscreen.errors import UserError
from rtscreen_models.settings import NetworkSettings, Shapes

if TYPE_CHECKING:
    from rtscreen_models.network import Network


class ImportedSettings(NetworkSettings, frozen=True, tag="imported"):
    path: str  # package.module:Name, or folder/file.py:Name

    def build(self, shapes: Shapes, targets: int) -> "Network":
        """The class, or function, is given those of these arguments that it names."""
        from torch import nn

        from rtscreen_models.baselines.adapter import Plain, main_input
        from rtscreen_models.network import Network

        make, shape = self._resolve(), shapes[main_input(shapes)]
        offered = {
            "shape": shape,
            "shapes": shapes,
            "targets": targets,
            "n_chans": shape[0],
            "n_times": shape[-1],
            "n_outputs": 2 * targets,
        }
        signature = inspect.signature(make)
        arguments = {name: offered[name] for name in signature.parameters if name in offered}
        try:
            signature.bind(**arguments)
        except TypeError as error:
            raise UserError(f"{self.path} can be given {', '.join(offered)}; {error}.") from error
        module = make(**arguments)
        if not isinstance(module, nn.Module):
            raise UserError(f"{self.path} does not make a torch.nn.Module.")
        return module if isinstance(module, Network) else Plain(module, shapes, targets)

    def reads_features(self) -> bool:
        """Whether it asks for the shape of a recipe's features, rather than a waveform's."""
        return bool({"shape", "shapes"} & set(inspect.signature(self._resolve()).parameters))

    @property
    def in_main(self) -> bool:
        """Whether it is defined in the running script or notebook, which no worker can import."""
        return self.path.startswith("__main__:")

    def sources(self) -> tuple[str, str]:
        """Hashes its code as first imported, which this process still runs, and as it is now."""
        make = self._resolve()
        return _first_seen(make), _code(make)

    def _resolve(self) -> Callable[..., Any]:
        module, _, name = self.path.rpartition(":")
        folder = Path()
        if module.endswith(".py"):
            folder, module = Path(module).parent, Path(module).stem
        if str(folder.resolve()) not in sys.path:
            sys.path.append(str(folder.resolve()))
        try:
            return resolve_name(f"{module}:{name}")
        except (ImportError, AttributeError, ValueError) as error:
            raise UserError(
                f"{self.path} cannot be imported: {error}. Write package.module:Name or "
                "folder/file.py:Name."
            ) from error


@functools.cache
def _first_seen(make: Callable[..., Any]) -> str:
    return _code(make) or secrets.token_hex()  # in a notebook, nothing shows that it is the same


def _code(make: Callable[..., Any]) -> str:
    """Hashes the callable's package, or else its file and the files beside it."""
    top = sys.modules[make.__module__.partition(".")[0]]
    if folders := getattr(top, "__path__", None):
        files = [file for folder in folders for file in Path(folder).rglob("*.py")]
    elif source := getattr(top, "__file__", None):
        files = list(Path(source).parent.glob("*.py"))
    else:
        return ""
    return hashlib.sha256(b"\0".join(file.read_bytes() for file in sorted(files))).hexdigest()
