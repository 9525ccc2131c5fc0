"""The one path from samples and markers to windows with their phase.

Live sessions, `screen`, the feature cache and `validate` all take it.
"""

from collections.abc import Iterable, Iterator, Sequence

from rtscreen.files.recording import Recording
from rtscreen.layout.bad_spans import BadSpan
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
        fitted_state: FittedState | None = None,
        markers: Sequence[Marker] = (),
        *,
        zero_phase: bool = False,
        every: bool = False,
        phases: Phases | None = None,
        bad_spans: Sequence[BadSpan] = (),
    ) -> None:
        """`markers` are a file's. A live source's come one by one, through `expect`."""
        self.graph = Graph(
            settings, layout, fitted_state, every=every, zero_phase=zero_phase, bad_spans=bad_spans
        )
        self.phases = phases or Phases(planned=any(is_planned(marker.text) for marker in markers))
        self._seconds, self._markers = settings.seconds, MarkerTimes(layout.sfreq, markers)
        self.expect = self._markers.add

    def push(self, stretch: Contiguous) -> list[PhasedWindow]:
        for start, text in self._markers.push(stretch):
            self.phases.mark(start, text)
        return [
            (window, self.phases.of(window.start, self._seconds))
            for window in self.graph.push(stretch)
        ]

    def finish(self) -> None:
        """Take the markers that came too late for their windows."""
        for start, text in self._markers.finish():
            self.phases.mark(start, text)


def recording_windows(
    recording: Recording,
    settings: GraphSettings,
    fitted_state: FittedState | None = None,
    *,
    zero_phase: bool = False,
) -> Iterator[tuple[Contiguous, list[PhasedWindow]]]:
    """Yield each stretch of a recording as it is read, with the windows that end in it."""
    layout, markers = recording.layout, recording.contents.markers
    windows = Windows(
        settings,
        layout,
        fitted_state,
        markers,
        zero_phase=zero_phase,
        bad_spans=recording.contents.bad_spans,
    )
    stretches = Timeline(layout).runs(recording.chunks())
    for stretch in _segments(stretches) if zero_phase else stretches:
        yield stretch, windows.push(stretch)


def _segments(stretches: Iterable[Contiguous]) -> Iterator[Contiguous]:
    """Join the stretches between two breaks into one."""
    segments: list[list[Contiguous]] = []
    for stretch in stretches:
        if stretch.fresh or not segments:
            segments.append([])
        segments[-1].append(stretch)
    for parts in segments:
        samples, stamps = join([Chunk(stretch.samples, stretch.stamps) for stretch in parts])
        yield parts[0]._replace(samples=samples, stamps=stamps, wrong_sfreq=parts[-1].wrong_sfreq)
