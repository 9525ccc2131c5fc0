"""The one path from samples and markers to windows with their phase.

Live sessions, `screen`, the feature cache and `validate` all take it.
"""

from collections.abc import Iterable, Iterator, Sequence

from rtscreen.files.recording import Recording
from rtscreen.layout.chunk import Chunk, Marker, join
from rtscreen.layout.header import Layout
from rtscreen.stages.fitted_state import FittedState
from rtscreen.stages.graph import Graph, GraphSettings, SignalWindow
from rtscreen.stages.markers import MarkerTimes
from rtscreen.stages.phases import Phases, ScoredPhase, is_planned
from rtscreen.stages.timeline import Contiguous, Timeline

PhasedWindow = tuple[SignalWindow, ScoredPhase | None]


class Windows:
    def __init__(
        self,
        settings: GraphSettings,
        layout: Layout,
        memory: FittedState | None = None,
        markers: Sequence[Marker] = (),
        *,
        zero_phase: bool = False,
    ) -> None:
        """`markers` are a file's. A live source's come one by one, through `expect`."""
        self.graph = Graph(settings, layout, memory, zero_phase=zero_phase)
        self.phases = Phases(planned=any(is_planned(marker.text) for marker in markers))
        self._seconds, self._markers = settings.seconds, MarkerTimes(layout.sfreq, markers)
        self.expect = self._markers.add

    def push(self, run: Contiguous) -> list[PhasedWindow]:
        for start, text in self._markers.push(run):
            self.phases.mark(start, text)
        return [(cut, self.phases.of(cut.start, self._seconds)) for cut in self.graph.push(run)]

    def finish(self) -> None:
        """Take the markers that came too late for their windows."""
        for start, text in self._markers.finish():
            self.phases.mark(start, text)


def recording_windows(
    recording: Recording,
    settings: GraphSettings,
    memory: FittedState | None = None,
    *,
    zero_phase: bool = False,
) -> Iterator[tuple[Contiguous, list[PhasedWindow]]]:
    """Each stretch of a recording as it is read, and the windows that end in it."""
    layout, markers = recording.layout, recording.contents.markers
    windows = Windows(settings, layout, memory, markers, zero_phase=zero_phase)
    runs = Timeline(layout).runs(recording.chunks())
    for run in _segments(runs) if zero_phase else runs:
        yield run, windows.push(run)


def _segments(runs: Iterable[Contiguous]) -> Iterator[Contiguous]:
    """Each segment as one run."""
    segments: list[list[Contiguous]] = []
    for run in runs:
        if run.fresh or not segments:
            segments.append([])
        segments[-1].append(run)
    for parts in segments:
        samples, stamps = join([Chunk(run.samples, run.stamps) for run in parts])
        yield parts[0]._replace(samples=samples, stamps=stamps, wrong_sfreq=parts[-1].wrong_sfreq)
