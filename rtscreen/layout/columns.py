"""Works out what each column holds, from a header and its device's profile."""

import re

from msgspec.structs import replace

from rtscreen.layout.electrodes import numbered_cap, read_labels, stated_reference
from rtscreen.layout.header import Column, Counter, Electrode, Header, Layout, Validity
from rtscreen.layout.profile_schema import EACH_SECOND, Profile, key
from rtscreen.layout.units import COUNTS, microvolts

BAD = "bad"  # the type of a channel that its source marks as unusable
_EEG_TYPES = ("eeg", "exg", "")
_NO_TYPES = ("signal", "data", "raw", "analog", "unknown", "n/a")  # they say nothing
_NOT_EEG = re.compile(
    r"ecg|ekg|eog|emg|ppg|gsr|resp|temp|aux|status|stim|trig|mark|event|annot|count|time|"
    r"acc|gyro|mag|batt|valid|quality|index|sample|label|digital|epoch",
    re.IGNORECASE,
)


def completed(header: Header, profile: Profile) -> Header:
    """Fill in the labels and the unit that the source omits and its profile knows."""
    if not (profile.columns or profile.unit):
        return header
    given = () if any(column.label.strip() for column in header.columns) else profile.columns
    return replace(
        header,
        columns=tuple(
            replace(
                column,
                label=given[index] if index < len(given) else column.label,
                unit=column.unit if microvolts(column.unit) else profile.unit or column.unit,
            )
            for index, column in enumerate(header.columns)
        ),
    )


def electrode(header: Header, column: int, name: str) -> Electrode:
    """Make an electrode scaled by its column's unit. A scale of 0 stands for an unknown unit."""
    unit = header.columns[column].unit
    return Electrode(name, column, 1.0 if unit == COUNTS else microvolts(unit) or 0.0)


def read_layout(header: Header, profile: Profile, sfreq: float) -> Layout:
    # A program that took a counter for volts has rescaled it, and it no longer counts.
    rescaled = {
        unit for unit in {c.unit for c in header.columns} if microvolts(unit) not in (None, 1)
    }
    keys = {
        key(text): index
        for index, column in reversed(list(enumerate(header.columns)))
        for text in (column.label, column.type)
        if text and column.unit not in rescaled
    }

    def find(pattern: str | None) -> int | None:
        matches = filter(re.compile(pattern).fullmatch, keys) if pattern else ()
        return min((keys[text] for text in matches), default=None)

    counter, validity = find(profile.counter), find(profile.validity)
    eeg, reference = _electrodes(header, profile)
    if profile.contact:
        eeg = [replace(e, contact=keys.get(profile.contact.format(key(e.name)))) for e in eeg]
    modulus = round(sfreq) if profile.modulus == EACH_SECOND else profile.modulus
    return Layout(
        sfreq,
        tuple(e for e in eeg if e.column not in (counter, validity)),
        None
        if counter is None
        else Counter(counter, modulus, profile.step, profile.samples_per_count),
        None if validity is None else Validity(validity, profile.valid, profile.excuses_one),
        find(profile.battery),
        header.device if (header.device or "").startswith(profile.device) else profile.device,
        stated_reference(header.reference) or reference,
        header.mains,
        rail_uv=profile.rail_uv,
        calibrated=not any(header.columns[e.column].unit == COUNTS for e in eeg),
    )


def _kind(column: Column) -> str:
    kind = column.type.strip().lower()
    return "" if kind in _NO_TYPES else kind


def may_be_eeg(column: Column) -> bool:
    """Return whether neither a column's type nor its label speaks against EEG."""
    return _kind(column) in _EEG_TYPES and not _NOT_EEG.search(column.label)


def _electrodes(header: Header, profile: Profile) -> tuple[list[Electrode], str | None]:
    labels = [column.label.strip() for column in header.columns]
    sites, cap, montage = read_labels(labels), numbered_cap(labels), list(profile.montage)
    unnamed = not any(sites)
    eeg, references = [], set()
    for index, (column, label, site) in enumerate(zip(header.columns, labels, sites, strict=True)):
        kind = _kind(column)
        if kind == BAD or (profile.eeg is None and kind not in _EEG_TYPES):
            continue
        if site:
            eeg.append(electrode(header, index, site.name))
            references |= {site.reference} - {None}
        elif profile.eeg is not None:
            if label and re.fullmatch(profile.eeg, key(label)):
                eeg.append(electrode(header, index, montage.pop(0) if montage else label))
        elif label in cap if cap else (kind or unnamed) and may_be_eeg(column):
            eeg.append(electrode(header, index, label or f"#{index}"))
    return eeg, " and ".join(sorted(map(str, references))) or None
