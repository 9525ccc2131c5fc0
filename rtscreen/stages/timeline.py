"""The one stage that decides breaks, from recorded stamps, counters and values."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import numpy as np

from rtscreen.layout.chunk import Chunk, join
from rtscreen.layout.header import Counter, Layout
from rtscreen.stages.rate_check import RateCheck
from rtscreen.stages.wild_stamps import WildStamps
from rtscreen.values import Array

TOLERANCE = 0.1  # seconds by which stamps may jump without a break
MAX_UV = 5e6  # no amplifier gives more: such a value is as invalid as NaN
_ALL = np.ones(1, bool)

Cause = Literal["lost", "repeated", "clock", "invalid"]


class Break(NamedTuple):
    start: float
    seconds: float
    cause: Cause


class Contiguous(NamedTuple):
    """Samples that follow each other without a break."""

    samples: Array  # (samples, columns), raw; an invalid value is zero
    stamps: Array  # (samples,), as the source gave them, but for a wild one
    first: int  # the number of the first sample in the stream
    start: float  # seconds from the stream's first sample, gaps included
    fresh: bool  # whether a new segment starts here
    breaks: tuple[Break, ...]  # those that ended just before it
    wrong_sfreq: float | None  # the measured rate, where it contradicts the declared one


def stamp_unit(stamps: Array, sfreq: float) -> float:
    """Return the seconds in one unit of a stream's stamps, judged by its first second."""
    stamps = stamps[: round(sfreq) + 1]
    ratio = (stamps[-1] - stamps[0]) * sfreq / len(stamps)
    in_milliseconds = 300 < ratio < 3000 and (np.diff(stamps) >= 1).sum() > 1
    return 1e-3 if in_milliseconds or np.median(stamps) > 1e12 else 1.0


def largest_valid(layout: Layout, samples: Array) -> float:
    """Return the largest stored value that can be real, judged by a stream's first second."""
    first = np.abs(samples[: round(layout.sfreq) + 1, [e.column for e in layout.eeg]], dtype=float)
    limit = MAX_UV / min(e.microvolts for e in layout.eeg) if layout.calibrated else 2.0**32
    usual = float(np.median(np.nan_to_num(first, posinf=0)))
    # A signal that is all too large has the wrong unit, which the amplitude check reports.
    return limit if usual < limit / 5 else 1e3 * usual


def counter_moves(counter: Counter, samples: Array, before: float | None) -> tuple[Array, float]:
    """Return the counter's steps at each sample (1 if none is missing), and its last value."""
    counts = np.rint(samples[:, counter.column], dtype=np.float64)  # EDF scales them inexactly
    moves = np.diff(counts, prepend=counts[0] - counter.step if before is None else before)
    moves = (moves % counter.modulus if counter.modulus else moves) / counter.step
    if counter.samples_per_count > 1:
        moves[moves == 0] = 1
    return moves, counts[-1]


class Timeline:
    """Splits chunks into contiguous stretches. Every sample is kept.

    The first second is held back until it is whole, to learn the unit of the stamps. A change in
    which electrodes are valid starts a segment, so an invalid one is flat all through its own.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._period = 1 / layout.sfreq
        self._second = round(layout.sfreq)
        self._eeg = np.array([electrode.column for electrode in layout.eeg])
        adjacent = (np.diff(self._eeg) == 1).all()  # then they are taken without a copy
        self._columns = slice(self._eeg[0], self._eeg[-1] + 1) if adjacent else self._eeg
        self._weights = np.sqrt(np.arange(2, len(self._eeg) + 2))
        self._rate = RateCheck(layout.sfreq, counted=layout.counter is not None)
        self._held: list[Chunk] = []
        self._held_samples = 0
        self._stamp_unit = self._largest = 0.0
        self._wild = WildStamps(layout.sfreq, 1.0, TOLERANCE)  # made anew once the unit is known
        self._stamps = self._checksums = np.empty(0)  # of the last two seconds
        self._count: float | None = None
        self._ahead, self._ahead_at = 0.0, 0  # seconds of repeats, and the sample of the last
        self._real = _ALL  # whether the device measured the last sample
        self._valid = np.ones(len(self._eeg), bool)
        self._all_valid = True
        self._invalid_since = np.zeros(len(self._eeg))
        self._wrong_sfreq: float | None = None
        self._seen = 0
        self._segment_first = 0
        self._segment_start = 0.0

    @property
    def seconds(self) -> float:
        """The time just after the last sample."""
        return self._time(self._seen)

    def push(self, chunk: Chunk) -> list[Contiguous]:
        if self._stamp_unit:
            return self._split(self._wild.push(chunk)) if len(chunk.stamps) else []
        self._held.append(chunk)
        self._held_samples += len(chunk.stamps)
        return self._release() if self._held_samples > self._second else []

    def skip(self, samples: int) -> None:
        """Pass over samples that the caller missed. What follows starts a segment."""
        self._seen += samples + self._held_samples + self._wild.held
        self._wild = WildStamps(self._layout.sfreq, self._stamp_unit or 1.0, TOLERANCE)
        self._segment_start, self._segment_first = self.seconds, self._seen
        self._held, self._held_samples = [], 0
        self._stamps = self._checksums = np.empty(0)
        self._count = None
        self._rate.spoil()

    def finish(self) -> list[Contiguous]:
        """Return the samples still held, and the break for any invalid values at the very end."""
        stretches = self._release() if self._held_samples else []
        if last := self._wild.finish():
            stretches += self._split(last)
        if breaks := self._recovered(np.ones_like(self._valid), self.seconds):
            nothing = np.empty((0, max(self._layout.columns) + 1))
            end = Contiguous(nothing, np.empty(0), self._seen, self.seconds, True, breaks, None)
            stretches.append(end._replace(wrong_sfreq=self._wrong_sfreq))
        return stretches

    def runs(self, chunks: Iterable[Chunk]) -> Iterator[Contiguous]:
        """Yield the contiguous stretches of a whole recording."""
        for chunk in chunks:
            yield from self.push(chunk)
        yield from self.finish()

    def _release(self) -> list[Contiguous]:
        chunk = join(self._held)
        self._held, self._held_samples = [], 0
        self._stamp_unit = stamp_unit(chunk.stamps, self._layout.sfreq)
        self._largest = largest_valid(self._layout, chunk.samples)
        self._wild = WildStamps(self._layout.sfreq, self._stamp_unit, TOLERANCE)
        return self._split(self._wild.push(chunk))

    def _time(self, sample: int) -> float:
        return self._segment_start + (sample - self._segment_first) * self._period

    def _split(self, chunk: Chunk) -> list[Contiguous]:
        if not len(chunk.stamps):
            return []
        samples, first, kept = chunk.samples, self._seen, len(self._stamps)
        with np.errstate(invalid="ignore", over="ignore"):
            checksums = samples[:, self._columns] @ self._weights  # tells one row from another
            self._stamps = np.concatenate((self._stamps, chunk.stamps * self._stamp_unit))
            self._checksums = np.concatenate((self._checksums, checksums))
            stamps = self._stamps[kept:]
            steps = (
                stamps - self._stamps[kept - 1 : -1] if kept else np.diff(stamps, prepend=stamps[0])
            )
            suspect = ~((steps >= 0) & (steps <= TOLERANCE + self._period))
            counted = self._count_steps(samples, suspect)
            samples, valid = self._validate(samples, suspect)

        checks = range(-first % self._second, len(stamps), self._second)
        stretches, cursor, suspects = [], 0, suspect.nonzero()[0].tolist()
        head = Contiguous(
            samples, chunk.stamps, first, self._time(first), not kept, (), self._wrong_sfreq
        )
        for i in sorted({*suspects, *checks}) if suspects else checks:
            breaks: tuple[Break, ...] = ()
            fresh = False
            if suspect[i]:
                now = self._time(first + i)
                missing = self._judge(kept + i, first + i, steps[i], counted, i)
                if missing:
                    breaks, fresh = (Break(now, *missing),), True
                    self._rate.spoil()
                if valid is not None and (valid[i] != self._valid).any():
                    breaks, fresh = self._recovered(valid[i], now) + breaks, True
                if fresh:
                    self._segment_first = first + i
                    self._segment_start = now + (missing[0] if missing else 0.0)
            if i in checks:
                self._wrong_sfreq = self._rate.tick(float(stamps[i]))
            if fresh or self._wrong_sfreq != head.wrong_sfreq:
                if i > cursor:
                    stretches.append(
                        head._replace(samples=samples[cursor:i], stamps=chunk.stamps[cursor:i])
                    )
                head = head._replace(first=first + i, start=self._time(first + i), fresh=fresh)
                head = head._replace(breaks=breaks, wrong_sfreq=self._wrong_sfreq)
                cursor = i
        stretches.append(Contiguous(samples[cursor:], chunk.stamps[cursor:], *head[2:]))
        self._seen += len(stamps)
        self._stamps = self._stamps[-2 * self._second :]
        self._checksums = self._checksums[-2 * self._second :]
        return stretches

    def _count_steps(self, samples: Array, suspect: Array) -> Array | None:
        """Return the counter's steps at each sample, and mark any but 1 as suspect."""
        counter = self._layout.counter
        if counter is None:
            return None
        moves, self._count = counter_moves(counter, samples, self._count)
        suspect |= moves != 1
        return moves

    def _validate(self, samples: Array, suspect: Array) -> tuple[Array, Array | None]:
        """Return the samples with invalid values zeroed, and which were valid (None if all)."""
        flag = self._layout.validity
        real: Array = _ALL if flag is None else np.rint(samples[:, flag.column, None]) == flag.valid
        if flag and flag.excuses_one:
            before, self._real = np.vstack((self._real, real[:-1])), real[-1]
            real = real | before
        sizes = np.abs(samples[:, self._columns])
        if self._all_valid and (flag is None or real.all()) and sizes.max() <= self._largest:
            return samples, None
        valid = (sizes <= self._largest) & real
        suspect |= (valid != np.vstack((self._valid, valid[:-1]))).any(axis=1)
        samples = samples.copy()
        samples[:, self._eeg] = np.where(valid, samples[:, self._eeg], 0)
        return samples, valid

    def _recovered(self, valid: Array, now: float) -> tuple[Break, ...]:
        since = self._invalid_since[valid & ~self._valid]
        self._invalid_since[self._valid & ~valid] = now
        self._valid, self._all_valid = valid.copy(), bool(valid.all())
        start = float(since.min(initial=np.inf))
        return (Break(start, now - start, "invalid"),) if len(since) else ()

    def _judge(
        self, at: int, sample: int, step: float, counted: Array | None, i: int
    ) -> tuple[float, Cause] | None:
        """Return the seconds missing before a suspect sample and why, or None if none are."""
        late = float(step) - self._period
        if counted is not None and self._layout.counter and np.isfinite(counted[i]):
            return self._judge_count(self._layout.counter, float(counted[i]), late, sample)
        if not np.isfinite(step):
            return 0.0, "clock"
        if step < 0:
            past = slice(max(0, at - 2 * self._second), at)
            same = np.isclose(self._checksums[past], self._checksums[at], rtol=1e-12, atol=0)
            if (same & (self._stamps[past] == self._stamps[at])).any():
                return 0.0, "repeated"
            return (0.0, "clock") if step < -TOLERANCE else None
        # Samples that come in bursts lag most at each burst's start; a loss lags more than that.
        back = min(sample - self._segment_first, 2 * self._second)
        due = self._stamps[at - back : at] + np.arange(back, 0, -1) * self._period
        return (late, "lost") if back and self._stamps[at] - due.max() > TOLERANCE else None

    def _judge_count(
        self, counter: Counter, moves: float, late: float, sample: int
    ) -> tuple[float, Cause] | None:
        tick = counter.samples_per_count * self._period
        lost = (moves - 1) * tick
        turn = (counter.modulus or 0) / counter.step * tick
        late = late if np.isfinite(late) else 0.0
        # A counter cannot show whole turns of itself, nor tell a step back from most of a turn.
        turns = round((late - lost) / turn) if turn else 0
        if moves == 1:
            whole = turns > 0 and abs(late - turns * turn) < TOLERANCE
            return (turns * turn, "lost") if whole else None
        lost += max(turns, -1) * turn if turns > 0 or lost > turn / 2 else 0.0
        if lost <= 0 and late > TOLERANCE and not 0 < turn < 2:  # the counter has started anew
            return late, "lost"
        # Repeats are kept and take up time. Where a jump follows them, they stood in for the loss.
        cause: Cause = "lost" if lost > 0 else "repeated"
        lost -= self._ahead if sample - self._ahead_at <= self._second else 0.0
        self._ahead, self._ahead_at = min(1.0, max(0.0, -lost)), sample
        return max(0.0, lost), cause
