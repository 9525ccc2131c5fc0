"""Reading a source or a recording, and what its timeline makes of it."""

from rtscreen.files import open_recording
from rtscreen.layout.chunk import Picker, join
from rtscreen.stages.timeline import Timeline
from tests.support.processes import wait_until


class Tap:
    """Keeps all that a source gives."""

    def __init__(self, source):
        self.source, self.chunks, self.notes = source, [], []

    def until(self, condition):
        def step():
            self.chunks += filter(None, [self.source.read(0.05)])
            self.notes += self.source.notes()
            return condition()

        wait_until(step)

    def take(self, samples):
        wanted = self.count + samples
        self.until(lambda: self.count >= wanted)

    def until_told(self, words):
        self.until(lambda: any(isinstance(note, str) and words in note for note in self.notes))

    @property
    def count(self):
        return sum(len(chunk.stamps) for chunk in self.chunks)

    @property
    def microvolts(self):
        return Picker(self.source.layout.eeg)(join(self.chunks).samples).T

    @property
    def breaks(self):
        return breaks(self.source.layout, self.chunks)


def breaks(layout, chunks):
    return [gap for stretch in Timeline(layout).runs(chunks) for gap in stretch.breaks]


def microvolts(file, *overrides):
    """(samples, electrodes)"""
    recording = open_recording(file, *overrides)
    return Picker(recording.layout.eeg)(join(list(recording.chunks())).samples).T
