"""What a reader returns, and the recording that the rest of the program sees."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from msgspec import structs

from rtscreen.errors import UserError
from rtscreen.files.counters import ROWS, verified_counter
from rtscreen.files.other_rates import OtherRate
from rtscreen.layout.bad_spans import BadSpan
from rtscreen.layout.chunk import Chunk, Marker
from rtscreen.layout.header import NO_OVERRIDES, Header, Overrides
from rtscreen.layout.remarks import remarks, some_of
from rtscreen.layout.resolve import MIN_SFREQ, resolve
from rtscreen.values import Array

BLOCK_VALUES = 2**20  # read at a time, so that memory does not grow with a file's length


@dataclass(frozen=True)
class Contents:
    """What a reader found in a file. Its functions take `start, stop` in samples."""

    header: Header
    samples: int
    values: Callable[[int, int], Array]  # (samples, columns), in the header's units
    stamps: Callable[[int, int], Array] | None = None  # None: evenly spaced from 0
    markers: Sequence[Marker] = ()
    notices: Sequence[str] = ()  # what the user should know, such as a cut-off end
    marked_by_row: bool = False  # markers' stamps are sample numbers, as the rate is not yet known
    durations: Mapping[Marker, float] = field(default_factory=dict)  # seconds, of those that last
    bad_spans: Sequence[BadSpan] = ()  # what a user marked as bad
    other_rates: Sequence[OtherRate] = ()  # channels that become columns only if they are named


def _with_named_rates(contents: Contents, channels: Sequence[str]) -> Contents:
    """Add each channel at another rate that --channels names by its label, resampled."""
    named = {item.rpartition("=")[0].strip().lower() for item in channels} - {""}
    added = [other for other in contents.other_rates if other.column.label.lower() in named]
    notices = list(contents.notices)
    for column, sfreq, *_ in added:
        if sfreq < MIN_SFREQ:
            raise UserError(f"--channels: {column.label} has {sfreq:g} Hz, too few for EEG.")
        notices.append(f"{column.label} is resampled from {sfreq:g} Hz.")
    if left_out := [o.column.label for o in contents.other_rates if o.electrode and o not in added]:
        notices.append(
            f"Left out, for having another rate: {some_of(left_out)}. "
            "--channels LABEL=NAME reaches any of them."
        )

    def values(start: int, stop: int) -> Array:
        return np.column_stack(
            [contents.values(start, stop), *(o.values(start, stop) for o in added)]
        )

    columns = (*contents.header.columns, *(other.column for other in added))
    return replace(
        contents,
        header=structs.replace(contents.header, columns=columns),
        values=values if added else contents.values,
        notices=notices,
        other_rates=(),
    )


class Recording:
    def __init__(self, contents: Contents, overrides: Overrides = NO_OVERRIDES) -> None:
        contents = _with_named_rates(contents, overrides.channels or ())
        self.header = contents.header
        self.layout = resolve(contents.header, overrides)
        if not contents.samples:
            raise UserError(f"{self.header.name} holds no samples.")
        if self.layout.counter and not self.header.layout:  # a session's layout is replayed as is
            counter = verified_counter(
                self.layout.counter, contents.values(0, min(ROWS, contents.samples))
            )
            self.layout = structs.replace(self.layout, counter=counter)
        if contents.marked_by_row or (overrides.sfreq and not contents.stamps):
            rate = 1 if contents.marked_by_row else self.header.sfreq or self.layout.sfreq
            markers = [Marker(m.stamp * rate / self.layout.sfreq, m.text) for m in contents.markers]
            scale = 1 if contents.marked_by_row else rate / self.layout.sfreq
            durations = {
                new: contents.durations[old] * scale
                for old, new in zip(contents.markers, markers, strict=True)
                if old in contents.durations
            }
            contents = replace(contents, markers=markers, marked_by_row=False, durations=durations)
        notices = [*contents.notices, *remarks(self.header, self.layout, overrides)]
        self.contents = replace(contents, notices=notices)

    @property
    def seconds(self) -> float:
        """The duration of the samples, not counting gaps."""
        return self.contents.samples / self.layout.sfreq

    def chunks(self, first: int = 0, multiple: int = 1) -> Iterator[Chunk]:
        """Yield chunks from sample `first` on. All but the last hold a multiple of `multiple`."""
        contents = self.contents
        size = max(1, BLOCK_VALUES // max(8, len(self.header.columns)) // multiple) * multiple
        for start in range(first, contents.samples, size):
            stop = min(start + size, contents.samples)
            if contents.stamps:
                stamps = contents.stamps(start, stop)
            else:
                stamps = np.arange(start, stop, dtype=np.float64)
                stamps /= self.layout.sfreq
            yield Chunk(contents.values(start, stop), stamps)
