"""Reads EDF, EDF+ and BDF."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from rtscreen.decoding import decode
from rtscreen.errors import UserError
from rtscreen.files.damage import cut_short
from rtscreen.files.discontinuities import JOINED, Annotation, annotated, marked, outside, piecewise
from rtscreen.files.edf_file import ANNOTATIONS, EdfFile
from rtscreen.files.other_rates import by_rate
from rtscreen.files.recording import Contents
from rtscreen.files.references import named_in, referenced
from rtscreen.files.triggers import TRIGGER_LABEL, biosemi_status, restless, steps, triggers
from rtscreen.layout.header import Column, Header
from rtscreen.values import Array

# EDF+'s time-stamped annotation list: an onset, perhaps a duration, and texts.
_TAL = re.compile(rb"([+-]\d{1,12}(?:\.\d*)?)(?:\x15(\d{0,12}(?:\.\d+)?)[\d.]*)?\x14([^\0]*)")


def read(path: Path) -> Contents:
    file = EdfFile(path)
    signals = [i for i, s in enumerate(file.signals) if not s.label.endswith(ANNOTATIONS)]
    if not (file.records and signals):
        raise UserError(f"{path.name} holds no samples.")
    low, high, digital_low, digital_high = file.ranges.T
    calibrated = (low != high) & (digital_low != digital_high)  # whatever the unit says
    gains = np.divide(high - low, digital_high - digital_low, np.ones(len(low)), where=calibrated)
    offsets = low - digital_low * gains
    columns = tuple(
        Column(signal.label.strip(), signal.physical_dimension.strip() if ok else "uncalibrated")
        for signal, ok in zip(file.signals, calibrated, strict=True)
    )
    edges = np.cumsum([0, *file.sizes])  # of each signal within a data record

    def signal(i: int, first: int, stop: int) -> Array:
        digital = file.digital(first, stop)[:, edges[i] : edges[i + 1]]
        return np.asarray(digital.ravel() * gains[i] + offsets[i])

    sizes = {i: file.sizes[i] for i in signals}
    kept, others = by_rate(columns, sizes, file.record_seconds, file.records, signal)
    size, places = sizes[kept[0]], edges[kept]

    def values(start: int, stop: int) -> Array:
        records = file.digital(start // size, -(-stop // size))
        digital = np.stack([records[:, place : place + size] for place in places])
        block = digital.reshape(len(kept), -1)[:, start % size :][:, : stop - start].T * gains[kept]
        block += offsets[kept]
        return block

    notices = []
    if file.records < file.declared_records:
        notices.append(
            f"{path.name} was cut short: it has {file.records} of its "
            f"{file.declared_records} records."
        )
    elif file.spare_bytes and file.declared_records < 0:
        notices.append(cut_short(path, file.records * size))
    sfreq, samples = round(size / file.record_seconds, 9), file.records * size
    header = Header(path.name, sfreq, tuple(columns[i] for i in kept), recorded=file.date)
    texts = [(each.transducer_type, each.prefiltering) for each in file.signals]
    header = referenced(header, [named_in(*texts[i]) for i in kept])
    coded = []  # on the time axis without gaps
    for i in (i for i in signals if TRIGGER_LABEL.fullmatch(columns[i].label)):
        status = file.biosemi and columns[i].label == "Status"
        blocks = (b if status else b * gains[i] + offsets[i] for b in file.signal_blocks(i))
        if (channel := steps(blocks, file.sizes[i] / file.record_seconds)) is None:
            notices.append(restless(columns[i].label))
        else:
            coded += biosemi_status(channel) if status else triggers(channel)
    starts, notes = _annotations(file)
    if not (file.discontinuous or _paused(starts, file.record_seconds)):
        return replace(
            annotated(header, samples, values, notes + coded, notices), other_rates=others
        )
    stamps = piecewise(np.arange(file.records) * size, starts, sfreq or 1)
    for note in coded:
        if note.text != JOINED:
            first = min(round(note.onset * sfreq), samples - 1)
            notes.append(note._replace(onset=float(stamps(first, first + 1)[0])))
    inside = sorted(
        n for n in notes if -n.duration <= n.onset <= starts.max() + file.record_seconds
    )
    inside = [Annotation(max(0.0, at), span + min(0.0, at), text) for at, span, text in inside]
    notices += outside(len(notes) - len(inside))
    contents = Contents(header, samples, values, stamps, notices=notices, other_rates=others)
    return marked(contents, inside)


def _paused(starts: Array, record_seconds: float) -> bool:
    """Tell whether the records' own times show a pause, in a file that is labelled continuous."""
    lost = np.diff(starts) - record_seconds
    return bool(len(lost) and lost.min() > -1e-3 and np.median(lost) < 1e-3 and lost.max() > 0.1)


def _annotations(file: EdfFile) -> tuple[Array, list[Annotation]]:
    """Return each data record's start, and the annotations, in seconds from the first sample."""
    starts, notes = [], []
    for number, content in enumerate(file.annotation_bytes(), 1):
        lists = _TAL.findall(content)
        if file.discontinuous and not lists:
            raise UserError(f"{file.path} is damaged: record {number} does not say its time.")
        # A record's first list states its start, with an empty text. Some EDF+C files omit it.
        timed = lists and (file.discontinuous or lists[0][2].startswith(b"\x14"))
        starts.append(float(lists[0][0]) if timed else 0.0)
        notes += [
            Annotation(float(onset) - starts[0], float(duration or 0), str(decode(text)))
            for onset, duration, texts in lists
            for text in texts.split(b"\x14")
            if text
        ]
    times = np.array(starts) - starts[0]
    # A record whose neighbours lie two records apart is between them, whatever it says.
    hemmed = np.flatnonzero(abs(times[2:] - times[:-2] - 2 * file.record_seconds) < 1e-6)
    wild = hemmed[abs(times[hemmed + 1] - times[hemmed] - file.record_seconds) > 1e-6]
    times[wild + 1] = times[wild] + file.record_seconds
    return times, notes
