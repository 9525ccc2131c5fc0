"""The networks that the papers compare themselves with."""

from typing import TypeAlias

from rtscreen_models.baselines.picture import PictureNetSettings
from rtscreen_models.baselines.user_module import ImportedSettings
from rtscreen_models.baselines.waveform import WaveformNetSettings

AnyBaseline: TypeAlias = ImportedSettings | PictureNetSettings | WaveformNetSettings
