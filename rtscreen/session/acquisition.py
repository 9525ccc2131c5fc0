"""The acquisition thread: it records the signal first, then writes it to the ring."""

import math
import threading
import time
from collections import deque
from collections.abc import Sequence
from queue import SimpleQueue

import numpy as np

from rtscreen.events import Notice, Prompt
from rtscreen.files.xdf.writer import Recorder
from rtscreen.layout.chunk import Chunk, Marker, join
from rtscreen.session.consumer import Consumer
from rtscreen.session.guided.guide import Guide
from rtscreen.session.outputs.event_log import EventLog
from rtscreen.session.ring import Ring
from rtscreen.session.signal_worker import SignalWorker
from rtscreen.sources.liblsl import local_clock
from rtscreen.sources.markers import MarkerInlet
from rtscreen.sources.outlet import Outlet
from rtscreen.sources.source import BatchingSource, Ended, Source
from rtscreen.stages.markers import clock_spans

POLL = 0.1  # seconds
WRITE_EVERY = 0.25  # seconds: the most signal that a crash can lose
SYNC_EVERY = 10.0  # seconds: the most that a power cut can lose
NO_SIGNAL_AFTER = 1.4


def keep_synced(recorder: Recorder, stop: threading.Event) -> None:
    """Flush the recording to the disk regularly. That can be slow, so give it its own thread."""
    while not stop.wait(SYNC_EVERY):
        recorder.sync()


class Acquisition:
    def __init__(
        self,
        source: Source,
        recorder: Recorder,
        ring: Ring,
        guide: Guide,
        signal_worker: SignalWorker,
        consumers: Sequence[Consumer],
        log: EventLog,
        markers: MarkerInlet | None,
        outlet: Outlet | None,
    ) -> None:
        self._source, self._recorder, self._ring, self._log = source, recorder, ring, log
        self._guide, self._signal_worker, self._consumers = guide, signal_worker, consumers
        # An outlet must pass each chunk on at once.
        self._batching = source if isinstance(source, BatchingSource) and not outlet else None
        self._markers, self._outlet = markers, outlet
        self._chunks: list[Chunk] = []
        self._arrivals: list[float] = []
        self._latest: tuple[float, float] | None = None  # the last stamp, and when it came
        self.marks: SimpleQueue[Marker] = SimpleQueue()  # stamped on LSL's clock, by any thread

    def work(self, stop: threading.Event, duration: float | None, give_up: float) -> None:
        """Acquire until `stop`, the source's end, `duration` s of signal or `give_up` s of none."""
        limit = math.inf if duration is None else round(duration * self._source.layout.sfreq)
        total = 0
        heard = written = time.perf_counter()
        try:
            while total < limit and not (stop.is_set() or self._guide.finished):
                if self._batching:  # Python sleeps through the chunks that end no window
                    next_due = min(limit, *(consumer.due for consumer in self._consumers))
                    chunk = self._batching.read_batch(POLL, int(next_due - total))
                else:
                    chunk = self._source.read(POLL)
                now = time.perf_counter()
                if chunk is not None:
                    if total + len(chunk.stamps) > limit:
                        chunk = chunk.part(0, int(limit - total))
                    total, heard = total + len(chunk.stamps), now
                    self._chunks.append(chunk)
                    self._arrivals.append(now)
                    if self._outlet:
                        self._outlet.push(chunk)
                due = [consumer for consumer in self._consumers if total >= consumer.due]
                if due or chunk is None or now - written >= WRITE_EVERY:
                    self._write()
                    written = now
                    for consumer in due:
                        consumer.wake()
                if (now - heard > NO_SIGNAL_AFTER) != self._signal_worker.silent:
                    self._tell_silence()
                if now - heard > give_up:
                    text = f"No signal for {give_up:g} s: the session ends."
                    self._log.emit(Notice("no signal", text))
                    break
        except Ended:
            pass
        finally:
            self._write()

    def _write(self) -> None:
        """Record what has come. Markers reach the ring before the samples that they mark."""
        chunks, arrivals, self._chunks, self._arrivals = self._chunks, self._arrivals, [], []
        notes: list[Marker | Prompt | Notice | str] = []
        first = last = self._ring.total
        if chunks:
            chunk = join(chunks)
            self._latest, last = (chunk.stamps[-1], arrivals[-1]), first + len(chunk.stamps)
            notes += self._guide.advance(first, chunk.stamps)
        elif self._latest:
            notes += self._guide.answers(last - 1, float(self._latest[0]))
        notes += self._source.notes()
        if self._latest:
            local = self._markers.pull() if self._markers else []
            local += [self.marks.get() for _ in range(self.marks.qsize())]
            latest = self._latest
            notes += [n if isinstance(n, str) else self._on_source_clock(n, *latest) for n in local]
        markers = [n._replace(near=n.near or (first, last)) for n in notes if isinstance(n, Marker)]
        self._record(chunk if chunks else None, first, markers)
        for marker in markers:
            self._ring.markers.append(marker)
            if self._outlet:
                self._outlet.mark(marker)
        for note in notes:
            if isinstance(note, str):
                self._log.emit(Notice("source", note))
            elif isinstance(note, Prompt | Notice):
                self._log.emit(note)
        if chunks:
            self._ring.write(chunk, np.array(arrivals).repeat([len(c.stamps) for c in chunks]))
        if any(isinstance(note, Prompt) for note in notes):
            self._signal_worker.wake()

    def _record(self, chunk: Chunk | None, first: int, markers: list[Marker]) -> None:
        """Write each marker beside its samples, since a stamp is ambiguous after a clock reset."""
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
        """Move a marker from LSL's clock to the source's, by when the last sample arrived."""
        offset = stamp - (local_clock() - (time.perf_counter() - arrival))
        return marker if abs(offset) < 1 else Marker(marker.stamp + float(offset), marker.text)

    def _tell_silence(self) -> None:
        silent = self._signal_worker.silent = not self._signal_worker.silent
        text = "No signal. Check the headset and its sender." if silent else "The signal is back."
        self._log.emit(Notice("no signal" if silent else "signal", text))
        self._signal_worker.wake()
