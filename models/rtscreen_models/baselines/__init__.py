"""The networks that the papers compare themselves with."""

from typing import TypeAlias

from rtscreen_models.baselines.imported import ImportedSettings

AnyBaseline: TypeAlias = ImportedSettings
