"""A user's own torch module, by import path."""

from pkgutil import resolve_name

from rtscreen_models.network import Network, NetworkSettings, Shapes


class ImportedSettings(NetworkSettings, frozen=True, tag="imported"):
    path: str  # package.module:name

    def build(self, shapes: Shapes, targets: int) -> Network:
        return resolve_name(self.path)(shapes, targets)
