"""mne-lsl has a liblsl of its own, with its own configuration. Import it from here only."""

from mne_lsl import lsl
from mne_lsl.player import PlayerLSL
from mne_lsl.stream import StreamLSL

from rtscreen.sources.network import configuration

lsl.set_config_content(configuration())

__all__ = ["PlayerLSL", "StreamLSL"]
