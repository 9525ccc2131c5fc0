"""Makes a link a source: it stamps the samples, and reconnects after a break or a silence."""

import threading
from queue import Empty, SimpleQueue

from rtscreen.errors import UserError
from rtscreen.layout.chunk import Chunk, Marker, join
from rtscreen.layout.header import Overrides
from rtscreen.layout.resolve import resolve
from rtscreen.sources.liblsl import local_clock
from rtscreen_drivers.clock import Clock
from rtscreen_drivers.link import Broken, Link, Metered

POLL = 0.1  # seconds
SILENCE = 3.0  # some devices' libraries say nothing when the cable is pulled
FIRST_SILENCE = 10.0  # a radio link takes longer to start
RETRY = 0.5
CLOSE_TIMEOUT = 10.0  # for a library to return from a call that cannot be interrupted


class Watched:
    """Runs the link on its own thread, since connecting takes longer than `read` may wait."""

    def __init__(self, link: Link, overrides: Overrides, notice: str | None = None) -> None:
        try:
            self.header = link.open()
            self.layout = resolve(self.header, overrides)
        except BaseException:
            link.close()
            raise
        self._link = link
        self._chunks: SimpleQueue[Chunk] = SimpleQueue()
        self._notes: SimpleQueue[Marker | str] = SimpleQueue()
        if notice:
            self._notes.put(notice)
        self._failure: Exception | None = None
        self._stop, self._asked = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._work, name="device", daemon=True)
        self._thread.start()

    def read(self, timeout: float) -> Chunk | None:
        self._asked.set()
        failure = self._failure  # all that came before it is in the queue by now
        try:
            first = self._chunks.get(timeout=timeout)
        except Empty:
            if failure:
                raise failure from failure.__cause__
            return None
        return join([first, *(self._chunks.get() for _ in range(self._chunks.qsize()))])

    def notes(self) -> list[Marker | str]:
        return [self._notes.get() for _ in range(self._notes.qsize())]

    def close(self) -> None:
        self._stop.set()
        self._asked.set()
        self._thread.join(CLOSE_TIMEOUT)

    def _work(self) -> None:
        clock, resumed = Clock(self.layout), False
        try:
            if isinstance(self._link, Metered):
                self._asked.wait()
                self._start()
            while not self._stop.is_set():
                try:
                    self._acquire(clock, resumed)
                except Broken as error:
                    if self.header.sender is None:
                        raise UserError(
                            f"{self.header.name}: {error} Nothing tells it from another of its "
                            "kind, so connecting again could reach another person's. Start again, "
                            "and name it with --serial if it has a serial number or an address."
                        ) from error
                    self._notes.put(f"{self.header.name}: {error} Connecting again.")
                    resumed = True
                    self._reconnect()
        except Exception as error:  # the reader must hear of it
            self._failure = error
        finally:
            self._link.close()

    def _start(self) -> None:
        if isinstance(self._link, Metered) and not self._stop.is_set():
            self._link.start()

    def _acquire(self, clock: Clock, resumed: bool) -> None:
        deadline = local_clock() + FIRST_SILENCE
        patience = SILENCE if self.header.sender else FIRST_SILENCE  # giving up on it is final
        while not self._stop.is_set():
            asked = local_clock()
            rows = self._link.pull(POLL)
            if rows is None:
                if asked > deadline:
                    raise Broken("it has fallen silent.")
                continue
            now = local_clock()
            stamps = clock.stamps(rows.samples, now, resumed=resumed)
            if resumed:
                self._notes.put(f"{self.header.name} is back.")
            deadline, resumed = now + patience, False
            for row, text in rows.marks:
                self._notes.put(Marker(float(stamps[row]), text))
            self._chunks.put(Chunk(rows.samples, stamps))

    def _reconnect(self) -> None:
        last_error = ""
        while True:
            self._link.close()
            if self._stop.wait(RETRY):
                return
            try:
                if (header := self._link.open()) == self.header:
                    self._start()
            except UserError as error:
                if str(error) != last_error:
                    self._notes.put(f"Still trying: {(last_error := str(error))}")
                continue
            if header.sender != self.header.sender:
                raise UserError(
                    f"{self.header.name} {self.header.sender} is gone, and "
                    f"{header.sender or 'another'} answers in its place. It may be another "
                    "person's, so it is not used. Start a new session."
                )
            if header != self.header:
                raise UserError(
                    f"{header.name} came back changed: {len(header.columns)} columns at "
                    f"{header.sfreq:g} Hz, where it had {len(self.header.columns)} at "
                    f"{self.header.sfreq:g} Hz, or with other electrodes. Start a new session."
                )
            return
