"""Reads samples from text: a plain CSV of named channels, or a device's export."""

import re
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.files.counters import ROWS, verified_counter
from rtscreen.files.discontinuities import tamed
from rtscreen.files.recording import Contents
from rtscreen.files.text.cells import read_body
from rtscreen.files.text.cut_end import whole_rows
from rtscreen.files.text.sniff import Shape, counts_from, sniff
from rtscreen.files.text.timestamps import as_seconds, stamped_rate, usual_step
from rtscreen.files.unpacked import InMemory, unpacked
from rtscreen.layout.chunk import Marker
from rtscreen.layout.columns import completed, read_layout
from rtscreen.layout.electrodes import read_label
from rtscreen.layout.header import Column, Header
from rtscreen.layout.profile_schema import key
from rtscreen.layout.profiles import PROFILES, UNKNOWN, recognise
from rtscreen.layout.remarks import some_of
from rtscreen.layout.units import microvolts
from rtscreen.values import Array

_CLOCK = re.compile(
    r"t|(unix|lsl|elapsed|relative)?time(stamp)?s?|time\d+hz|seconds?|datetime|zeit|tiempo|tijd"
)
_MARKERS = re.compile(
    r"(marker|event|trig(ger)?|stim(ulus|ulation)?)(s?\d*|ids?|codes?|names?|labels?|channel)"
    r"|marker(value|valueint)|event(type|marker|value)|sti\d+|elements|annotations?"
)
_OF_MARKERS = ("eventdate", "eventduration")  # OpenViBE's
_UNIT = re.compile(r"(.*\S)\s?[(\[]\s?(\S{1,12}?)\s?[)\]]|(.+)[ _](m?s|[uµμm]?V)", re.IGNORECASE)
_GPYPE = re.compile(r"g\.?pype|^# device: ", re.IGNORECASE | re.MULTILINE)
_MODMA = re.compile(r"\d_still\.txt", re.IGNORECASE)
# Of BrainFlow's boards, only ANT Neuro's give volts.
_ANT_WIDTHS, _ANT_RANGE_V = (14, 22, 34, 38, 62, 70, 94), 1.001
_REFERENCE = r"(?:eeg ?)?ref(?:erence)?(?:[ _]?(?:electrode|channel)s?)?"
_RATE = re.compile(
    r"sampl(?:ing|e(?=[ _]?[rf]))[ _]?(?:rate|frequency)?[ \t\"]*[:=;,][ \t\"]*(?:eeg_)?"
    r"(\d{1,6}(?:\.\d+)?)",
    re.IGNORECASE,
)


def read(path: Path) -> Contents:
    file = unpacked(path)
    shape = sniff(file)
    file = whole_rows(file, shape)
    columns = _columns(shape)
    keys = [key(column.label) for column in columns]
    clock = next((i for i, name in enumerate(keys) if _CLOCK.fullmatch(name)), None)
    wanted = [
        i
        for i, column in enumerate(columns)
        if not _MARKERS.fullmatch(keys[i])
        and (shape.numeric[i] or i == clock or read_label(column.label))
    ]
    numbered = [i for i in wanted if keys[i]]
    if numbered and counts_from(0, [keys[i] for i in numbered]):  # a bare array, saved by pandas
        wanted, keys, columns = numbered, [], [Column()] * len(columns)
    marker_columns = [i for i, name in enumerate(keys) if _MARKERS.fullmatch(name)]
    if not wanted:
        raise UserError(f"{path.name} has no EEG channel: it holds only markers.")
    values, notes, sparse = read_body(file, shape, wanted, clock, marker_columns)
    rate = _RATE.search(shape.title)
    model = re.search(r"headset type:\s*(\w+)", shape.title)
    header = Header(
        path.name,
        float(rate[1]) if rate else None,
        tuple(columns[i] for i in wanted),
        device=f"Emotiv {model[1]}" if model else None,
        origin="gpype" if _GPYPE.search(shape.title) else "".join(_MODMA.findall(path.name)),
        reference=_stated(shape, _REFERENCE) or None,
        mains={"50": 50, "60": 60}.get(
            _stated(shape, r"(?:mains|(?:power ?)?line)(?:[ _]?freq(?:uency)?)?")[:2]
        ),
    )
    stamps = None
    with np.errstate(all="ignore"):
        if clock is not None:
            place = wanted.index(clock)
            header, stamps = _read_time_column(
                header, values, place, of_day=not shape.numeric[clock]
            )
        elif not any(keys):
            header, stamps, notes = _unlabelled(header, values)
        header = replace(header, stamped_sfreq=None if stamps is None else stamped_rate(stamps))
    if stamps is not None and (sfreq := header.stamped_sfreq):
        stamps = tamed(stamps, sfreq)  # so that a marker on a wild stamp's row stays in place
    last = len(values) - 1
    notices = []
    if isinstance(file, InMemory) and file.cut_short:
        notices.append(f"{path.name} was cut short; its whole rows are read.")
    unread = [shape.labels[i] or str(i + 1) for i in sparse]
    unread = [label for label in unread if key(label) not in _OF_MARKERS]
    if unread and recognise(header) is UNKNOWN:
        notices.append(f"Columns not read: {some_of(unread)}. Call a column of markers `marker`.")
    return Contents(
        header,
        len(values),
        lambda start, stop: values[start:stop],
        None if stamps is None else lambda start, stop: stamps[start:stop],
        [
            Marker(min(r, last) if stamps is None else float(stamps[min(r, last)]), t, (r, r))
            for r, t in notes
        ],
        notices,
        marked_by_row=stamps is None,
    )


def _stated(shape: Shape, name: str) -> str:
    """Return the value that the title gives for `name`, as in `# Reference: Cz`, or ""."""
    pattern = rf'(?:^|[,;\t|])[#%" ]*{name}[ "]*[:=,;\t|][ ",;\t|]*([^,;\t|"\n]*)'
    found = re.search(pattern, shape.title, re.IGNORECASE | re.MULTILINE)
    return found[1].strip() if found else ""


def _columns(shape: Shape) -> list[Column]:
    labels = shape.labels
    if not any(labels):
        labels = (_labels_in_title(shape) + labels)[: len(labels)]
    columns, for_all = [], _stated(shape, "units?")
    for label, unit in zip(labels, shape.units, strict=True):
        parts = _UNIT.fullmatch(label) if len(label) < 100 else None
        if parts and key(label) != "timestampformatted":
            label, unit = parts[1] or parts[3], parts[2] or parts[4]
        if not unit and "v" in for_all.lower() and microvolts(for_all):
            unit = for_all
        columns.append(Column(label, unit, "" if label or not any(labels) else "unlabelled"))
    return columns


def _labels_in_title(shape: Shape) -> list[str]:
    """Take labels from the title, since older Emotiv and OpenBCI exports have no header row."""
    if listed := re.search(r"labels:([\w .-]+)", shape.title):
        return listed[1].split()
    if not re.search("OpenBCI Raw|OBCI", shape.title):
        return []
    count = max(count for count in (0, 4, 8, 16) if count <= max(0, sum(shape.numeric) - 1))
    if (stated := _stated(shape, "number of channels")) in ("4", "8", "16"):
        count = min(count, int(stated))
    elif _stated(shape, "sample rate").startswith("200"):  # only the Ganglion has that rate
        count = min(count, 4)
    return ["Sample Index", *(f"EXG Channel {number}" for number in range(count))]


def _read_time_column(
    header: Header, values: Array, place: int, *, of_day: bool
) -> tuple[Header, Array | None]:
    clock = header.columns[place]
    times = values[:, place]
    known = np.isfinite(times)
    if known.mean() < 0.5:
        raise UserError(
            f"{header.name} has no times that can be read in its column {clock.label}. Use the "
            "file as the device wrote it: a spreadsheet may have dropped the seconds."
        )
    if not known.all():
        times = np.interp(np.arange(len(times)), np.flatnonzero(known), times[known])
    stamps = as_seconds(times, clock.unit, of_day=of_day)
    if usual_step(times if stamps is None else stamps) < 0:
        raise UserError(f"{header.name} runs backwards in time. Sort it by {clock.label}, rising.")
    columns = list(header.columns)
    columns[place] = Column("sample number" if stamps is None else clock.label, type="time")
    return replace(header, columns=tuple(columns)), stamps


def _unlabelled(
    header: Header, values: Array
) -> tuple[Header, Array | None, list[tuple[int, str]]]:
    """Recognise a file without labels by its width and counter. BrainFlow's end in time, marker."""
    top, width = values[:ROWS], values.shape[1]
    if not (width > 3 and ((top[:, -2] > 1e9) & (top[:, -2] < 4e9)).mean() > 0.9):
        values[(values >= 2**32 - 2**24) & (values < 2**32)] -= 2**32  # negatives, written unsigned
        if width == 17:  # Unicorn Recorder's
            header = _with_device(header, top)
        if not header.device and len(top) > 2 and np.mean(np.diff(top[:, 0]) == 1) > 0.9:
            header = replace(header, columns=(Column(type="counter"), *header.columns[1:]))
        return header, None, []
    header = _with_device(header, top)
    if header.device is None:
        volts = width in _ANT_WIDTHS and 0 < np.abs(top[:, 1:9]).max() < _ANT_RANGE_V
        columns = (Column(unit="V" if volts else "", type="unknown"),) * width
        header = replace(header, columns=columns, device="BrainFlow")
    notes = [(row, f"{values[row, -1]:g}") for row in np.flatnonzero(values[:, -1]).tolist()]
    return header, values[:, -2], notes


def _with_device(header: Header, top: Array) -> Header:
    for profile in PROFILES:
        if len(header.columns) in profile.widths:
            counter = read_layout(completed(header, profile), profile, 0).counter
            if counter is None or verified_counter(counter, top):
                return replace(header, device=profile.device)
    return header
