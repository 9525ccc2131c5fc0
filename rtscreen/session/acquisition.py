"""The thread that acquires: it records the signal first, then hands it to the analysis."""

import math
import threading
import time
from collections import deque
from collections.abc import Sequence
from queue import SimpleQueue

import numpy as np
import pylsl

from rtscreen.events import Notice, Prompt
from rtscreen.files.xdf.writer import Recorder
from rtscreen.layout.chunk import Chunk, Marker, join
from rtscreen.session.guided.guide import Guide
from rtscreen.session.model_worker import ModelWorker
from rtscreen.session.outputs.event_log import EventLog
from rtscreen.session.ring import Ring
from rtscreen.session.signal_worker import SignalWorker
from rtscreen.sources.lsl import LslSource
from rtscreen.sources.markers import MarkerInlet
from rtscreen.sources.outlet import Outlet
from rtscreen.sources.source import Ended, Source
from rtscreen.stages.markers import clock_spans

POLL = 0.1  # seconds
WRITE_EVERY = 0.25  # what a crash can cost
NO_SIGNAL_AFTER = 1.4


class Acquisition:
    def __init__(
        self,
        source: Source,
        recorder: Recorder,
        ring: Ring,
        guide: Guide,
        overseer: SignalWorker,
        workers: Sequence[ModelWorker],
        journal: EventLog,
        markers: MarkerInlet | None,
        outlet: Outlet | None,
    ) -> None:
        self._source, self._recorder, self._ring, self._journal = source, recorder, ring, journal
        self._guide, self._overseer = guide, overseer
        self._readers: list[ModelWorker | SignalWorker] = [*workers, overseer]
        self._markers, self._outlet = markers, outlet
        self._chunks: list[Chunk] = []
        self._arrivals: list[float] = []
        self._latest: tuple[float, float] | None = None  # the last stamp, and when it came
        self.marks: SimpleQueue[Marker] = SimpleQueue()  # stamped on LSL's clock, by any thread

    def work(self, stop: threading.Event, duration: float | None, give_up: float) -> None:
        """Until `stop`, the source's end, `duration` seconds of samples or `give_up` of silence."""
        wanted = math.inf if duration is None else round(duration * self._source.layout.sfreq)
        total, heard = 0, time.perf_counter()
        written = heard
        try:
            while total < wanted and not (stop.is_set() or self._guide.finished):
                if isinstance(self._source, LslSource) and not self._outlet:
                    # Python sleeps through the chunks that end no window.
                    self._source.wanted = int(min(wanted, *(r.due for r in self._readers)) - total)
                chunk = self._source.read(POLL)
                now = time.perf_counter()
                if chunk is not None:
                    if total + len(chunk.stamps) > wanted:
                        chunk = chunk.part(0, int(wanted - total))
                    total, heard = total + len(chunk.stamps), now
                    self._chunks.append(chunk)
                    self._arrivals.append(now)
                    if self._outlet:
                        self._outlet.push(chunk)
                due = [reader for reader in self._readers if total >= reader.due]
                if due or chunk is None or now - written >= WRITE_EVERY:
                    self._write()
                    written = now
                    for reader in due:
                        reader.wake()
                if (now - heard > NO_SIGNAL_AFTER) != self._overseer.silent:
                    self._tell_silence()
                if now - heard > give_up:
                    text = f"No signal for {give_up:g} s: the session ends."
                    self._journal.emit(Notice("no signal", text))
                    break
        except Ended:
            pass
        finally:
            self._write()

    def _write(self) -> None:
        """Record what has come. Markers reach the readers before the samples that they mark."""
        chunks, arrivals, self._chunks, self._arrivals = self._chunks, self._arrivals, [], []
        notes: list[Marker | Prompt | str] = []
        first = last = self._ring.total
        if chunks:
            chunk = join(chunks)
            self._latest, last = (chunk.stamps[-1], arrivals[-1]), first + len(chunk.stamps)
            notes += self._guide.advance(first, chunk.stamps)
        notes += self._source.notes()
        if self._latest:
            local = self._markers.pull() if self._markers else []
            local += [self.marks.get() for _ in range(self.marks.qsize())]
            latest = self._latest
            notes += [n if isinstance(n, str) else self._on_source_clock(n, *latest) for n in local]
        markers = [n._replace(near=n.near or (first, last)) for n in notes if isinstance(n, Marker)]
        self._record(chunk if chunks else None, first, markers)
        for marker in markers:
            for reader in self._readers:
                reader.markers.put(marker)
            if self._outlet:
                self._outlet.mark(marker)
        for note in notes:
            if isinstance(note, str):
                self._journal.emit(Notice("source", note))
            elif isinstance(note, Prompt):
                self._journal.emit(note)
        if chunks:
            self._ring.write(chunk, np.array(arrivals).repeat([len(c.stamps) for c in chunks]))
        if any(isinstance(note, Prompt) for note in notes):
            self._overseer.wake()

    def _record(self, chunk: Chunk | None, first: int, markers: list[Marker]) -> None:
        """Where the clock steps back, a marker's place in the file tells which clock it is on."""
        waiting = deque(sorted(markers, key=lambda marker: marker.near[1] if marker.near else 0))
        if chunk:
            for start, stop in clock_spans(chunk.stamps):
                self._recorder.write(chunk.part(start, stop))
                while waiting and (near := waiting[0].near) and near[1] <= first + stop:
                    self._recorder.mark(waiting.popleft())
        for marker in waiting:
            self._recorder.mark(marker)

    @staticmethod
    def _on_source_clock(marker: Marker, stamp: float, arrival: float) -> Marker:
        """Where the source keeps another clock than LSL's, go by when its last sample came."""
        offset = stamp - (pylsl.local_clock() - (time.perf_counter() - arrival))
        return marker if abs(offset) < 1 else Marker(marker.stamp + float(offset), marker.text)

    def _tell_silence(self) -> None:
        silent = self._overseer.silent = not self._overseer.silent
        text = "No signal. Check the headset and its sender." if silent else "The signal is back."
        self._journal.emit(Notice("no signal" if silent else "signal", text))
        self._overseer.wake()
