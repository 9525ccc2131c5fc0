"""The seams of a session: consumers of the ring, sources, and what it leaves in its caller."""

from types import SimpleNamespace

import numpy as np
from threadpoolctl import threadpool_limits

import rtscreen
from rtscreen.events import Notice
from rtscreen.layout.chunk import Chunk, Marker
from rtscreen.layout.header import Electrode, Layout
from rtscreen.session.consumer import Analyser
from rtscreen.session.ring import Ring, RingReader
from rtscreen.session.worker import Worker
from tests.runtime.test_blas import threads
from tests.support.processes import wait_until


class Echo(Analyser):
    due = 100

    def __init__(self):
        self.seen = []

    def expect(self, marker):
        self.seen.append(marker.text)

    def push(self, stretch):
        self.seen += stretch.samples[:, 0].tolist()
        yield Notice("first", str(stretch.first))


def test_a_worker_that_starts_late_gets_every_marker_and_all_that_the_ring_holds():
    ring, numbers, events, echo = Ring(300, 1), np.arange(700.0), [], Echo()
    ring.markers.append(Marker(0.5, "rest"))
    for part in (numbers[:250], numbers[250:]):  # the second is longer than the ring
        ring.write(Chunk(part[:, None], part / 100), part)
    worker = Worker("Echo", RingReader(ring, Layout(100.0, (Electrode("Cz", 0),))), echo)
    worker.wake(last=True)
    worker.work(SimpleNamespace(emit=events.append, emit_each=events.extend))
    assert echo.seen == ["rest", *range(400, 700)]
    assert events[0] == Notice("first", "400")
    assert "Echo fell behind and skipped 4.0 s" in events[-1].message


def test_overlapping_sessions_leave_the_callers_blas_threads_alone(tmp_path):
    def session(name):
        return rtscreen.run(device="simulated", model="none", out=tmp_path / name)

    with threadpool_limits(2, "blas"):
        with session("first") as first, session("second"):
            wait_until((tmp_path / "second" / "raw.xdf").exists)
            wait_until(lambda: threads() == 2, 10)  # it is limited only while they compute
            first.stop()
            list(first)
        assert threads() == 2
