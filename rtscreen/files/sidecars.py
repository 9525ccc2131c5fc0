"""Adds what a recording's BIDS sidecars state to what the recording itself holds."""

import dataclasses
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from rtscreen.decoding import decode
from rtscreen.errors import UserError
from rtscreen.files.discontinuities import Annotation, annotated, is_break
from rtscreen.files.recording import Contents
from rtscreen.files.tables import number, read_table
from rtscreen.layout.chunk import Marker
from rtscreen.layout.columns import BAD
from rtscreen.layout.electrodes import read_labels, stated_reference
from rtscreen.layout.header import Column, Header
from rtscreen.layout.remarks import some_of
from rtscreen.layout.resolve import check_header_size
from rtscreen.layout.units import microvolts

_LEVELS = 4  # eeg, ses-, sub- and the data set's root
_RATE_SHARE = 1e-3  # by which a sidecar may have rounded the rate


class Sidecars(NamedTuple):
    """Each list runs from the most general file to the most specific."""

    settings: list[Path]
    channels: list[Path]
    events: list[Path]


def find_sidecars(path: Path) -> Sidecars:
    """Return the sidecars that apply to a recording by BIDS's inheritance principle."""
    *entities, suffix = path.name.partition(".")[0].split("_")
    if suffix != "eeg" or not any(entity.startswith("sub-") for entity in entities):
        return Sidecars([], [], [])
    # The file itself may be a link: DataLad keeps its bytes far from its sidecars.
    folders = (path.parent.resolve() / path.name).parents[:_LEVELS]
    # A copy of some people's folders may lack the description.
    described = [i for i, f in enumerate(folders) if (f / "dataset_description.json").is_file()]
    above_person = [i + 1 for i, folder in enumerate(folders) if folder.name == entities[0]]
    root = [*described, *above_person, 0][0]

    def applying(ending: str) -> list[Path]:
        return [
            file
            for folder in reversed(folders[: root + 1])
            for file in sorted(folder.glob(f"*{ending}"), key=lambda f: (f.name.count("_"), f))
            if set(file.name.split("_")) <= {*entities, ending} and file.is_file()
        ]

    return Sidecars(
        applying("eeg.json"), applying("channels.tsv")[-1:], applying("events.tsv")[-1:]
    )


def with_sidecars(path: Path, contents: Contents) -> Contents:
    """Sidecars outrank the file on names, types and the reference, but not on units or the rate."""
    sidecars = find_sidecars(path)
    if contents.header.layout or not any(sidecars):
        return contents
    header, notices = contents.header, list(contents.notices)
    for table in sidecars.channels:
        rows = [row.cells for row in read_table(table, ("name",))]
        header = _with_channels(header, rows, notices)
    header = _with_settings(header, _merged(sidecars.settings), notices)
    contents = dataclasses.replace(contents, header=header)
    for table in sidecars.events:
        contents = _with_events(table, contents, notices)
    return dataclasses.replace(contents, notices=notices)


def _text(value: object) -> str:
    text = str(value).strip() if isinstance(value, str | int | float) else ""
    return "" if text.lower() == "n/a" else text


def _merged(files: list[Path]) -> dict[str, str]:
    merged: dict[str, object] = {}
    for file in files:
        check_header_size(file.name, file.stat().st_size)
        try:
            merged |= msgspec.json.decode(str(decode(file.read_bytes())).strip() or "{}", type=dict)
        except (msgspec.DecodeError, RecursionError) as error:
            raise UserError(f"{file} is not valid JSON: {error}. Mend it.") from error
    return {key: _text(value) for key, value in merged.items()}


def _with_settings(header: Header, settings: dict[str, str], notices: list[str]) -> Header:
    reference, own = map(stated_reference, (settings.get("EEGReference"), header.reference))
    if reference and own and reference != own:
        notices.append(f"The reference is {reference} by eeg.json, which is used, and not {own}.")
    sfreq = number(settings.get("SamplingFrequency", ""))
    if sfreq and header.sfreq and abs(sfreq / header.sfreq - 1) > _RATE_SHARE:
        notices.append(
            f"eeg.json gives {sfreq:g} Hz, but the recording's own {header.sfreq:g} Hz is used. "
            "If that is wrong, give --sfreq."
        )
    mains = number(settings.get("PowerLineFrequency", "").lower().removesuffix("hz"))
    maker, model = settings.get("Manufacturer", ""), settings.get("ManufacturersModelName", "")
    device = model if model.startswith(maker) else f"{maker} {model}".strip()
    return replace(
        header,
        reference=reference or header.reference,
        sfreq=header.sfreq or sfreq,
        mains=int(mains) if mains and mains in (50, 60) else header.mains,
        device=header.device or device or None,
    )


def _names(labels: list[str]) -> list[str]:
    """Return the labels in a form in which `EEG T3-LE` and `T7` compare equal."""
    sites = read_labels(labels)
    return [s.name if s else text.strip().upper() for s, text in zip(sites, labels, strict=True)]


def _with_channels(header: Header, rows: list[dict[str, str]], notices: list[str]) -> Header:
    rows = [row for row in rows if not row["name"].endswith("DF Annotations")]
    own, listed = _names([c.label for c in header.columns]), _names([r["name"] for r in rows])
    # Rows follow the file's order, unless some are missing or the same names were reordered.
    reordered = own != listed and sorted(own) == sorted(listed)
    in_order = len(rows) == len(own) and not reordered
    if reordered:
        notices.append(
            "channels.tsv lists the recording's channels in another order; they are matched by "
            "name. If it is meant to correct the names, give them with --channels."
        )
    by_name = dict(zip(listed, rows, strict=True))
    columns, renamed, other_units, unlisted, references = [], [], [], [], set()
    for place, column in enumerate(header.columns):
        row = rows[place] if in_order else by_name.get(own[place])
        if row is None:
            unlisted.append(column.label)
            columns.append(column)
            continue
        label, unit, kind = column.label, _text(row.get("units")), _text(row.get("type"))
        if in_order and own[place] != listed[place]:
            label = row["name"]
            renamed.append(f"{column.label or place + 1} as {label}")
        if kind.upper() == "EEG":
            references.add(stated_reference(row.get("reference")))
            if microvolts(column.unit) and microvolts(unit) not in (None, microvolts(column.unit)):
                other_units.append(f"{unit} for {column.unit}")
        bad = row.get("status", "").lower() == "bad"
        unit = column.unit if microvolts(column.unit) else unit or column.unit
        columns.append(Column(label, unit, BAD if bad else kind or column.type))
    if renamed:
        notices.append(f"The names in channels.tsv are used: {some_of(renamed)}.")
    if unlisted:
        notices.append(f"channels.tsv does not list {some_of(unlisted)}.")
    if other_units:
        notices.append(
            f"channels.tsv gives {other_units[0]}, but the recording's own unit is used. "
            "If that is wrong, give --unit."
        )
    reference = " and ".join(sorted(filter(None, references))) or header.reference
    return replace(header, columns=tuple(columns), reference=reference)


def _with_events(table: Path, contents: Contents, notices: list[str]) -> Contents:
    """Add the table's events, and keep those of the file's markers that it does not repeat."""
    try:
        rows = [row.cells for row in read_table(table, ("onset",))]
    except UserError:
        notices.append("events.tsv is no table with a column of onsets; its events are left out.")
        return contents
    sfreq = contents.header.sfreq or contents.header.stamped_sfreq or 0.0
    events, durations = [], dict(contents.durations)
    for row in rows:
        onset = number(row["onset"])
        if onset is None or not sfreq or not 0 <= onset * sfreq <= contents.samples:
            continue
        if contents.stamps:
            sample = min(round(onset * sfreq), contents.samples - 1)
            onset = float(contents.stamps(sample, sample + 1)[0])
        text = _text(row.get("trial type")) or _text(row.get("value")) or "event"
        events.append(Marker(onset * sfreq if contents.marked_by_row else onset, text))
        if (seconds := number(row.get("duration") or "") or 0) > 0:
            durations[events[-1]] = seconds
    if lost := len(rows) - len(events):
        notices.append(f"{lost} events of events.tsv have no time in the recording: left out.")
    near = 1.5 if contents.marked_by_row or not sfreq else 1.5 / sfreq
    stamps = np.sort([event.stamp for event in events])
    own = [
        marker
        for marker in contents.markers
        if stamps.searchsorted(marker.stamp - near) == stamps.searchsorted(marker.stamp + near)
    ]
    markers = sorted(own + events, key=lambda marker: marker.stamp)
    kept = {marker: durations[marker] for marker in markers if marker in durations}
    if contents.stamps or contents.marked_by_row or not any(is_break(e.text) for e in events):
        return dataclasses.replace(contents, markers=markers, durations=kept)
    # A converter may have kept the recording's pauses in this table alone.
    notes = [Annotation(marker.stamp, kept.get(marker, 0.0), marker.text) for marker in markers]
    broken = annotated(contents.header, contents.samples, contents.values, notes)
    return dataclasses.replace(broken, other_rates=contents.other_rates)
