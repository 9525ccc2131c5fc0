"""A user's own torch module, by import path."""

import inspect
import secrets
import sys
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from torch import nn

from rtscreen.errors import UserError
from rtscreen_models.baselines.plain import Plain, main_input
from rtscreen_models.network import Network, NetworkSettings, Shapes


class ImportedSettings(NetworkSettings, frozen=True, tag="imported"):
    path: str  # package.module:Name, or folder/file.py:Name

    def build(self, shapes: Shapes, targets: int) -> Network:
        """The class, or function, is given those of these arguments that it names."""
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

    def sources(self) -> list[str]:
        """Its code, and the code beside it or in its package: what results made with it rest on."""
        top = sys.modules[self._resolve().__module__.partition(".")[0]]
        if not (file := getattr(top, "__file__", None)):
            return [secrets.token_hex()]  # typed into a notebook: nothing shows that it is the same
        files = Path(file).parent.glob("**/*.py" if hasattr(top, "__path__") else "*.py")
        return [path.read_bytes().hex() for path in sorted(files)]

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
