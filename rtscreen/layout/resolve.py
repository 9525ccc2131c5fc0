"""From a header and the user's overrides to a layout."""

import re

from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.layout.electrodes import read_label, read_labels, reference_name
from rtscreen.layout.header import NO_OVERRIDES, Electrode, Header, Layout, Overrides
from rtscreen.layout.units import COUNTS, microvolts

MAX_COLUMNS = 1024
MIN_SFREQ, MAX_SFREQ = 50.0, 50_000.0

_EEG_TYPES = ("eeg", "exg", "")
_NOT_EEG = re.compile(
    r"ecg|ekg|eog|emg|ppg|gsr|resp|temp|aux|status|stim|trig|mark|event|annot|count|time|"
    r"acc|gyro|mag|batt|valid|quality",
    re.IGNORECASE,
)


def resolve(header: Header, overrides: Overrides = NO_OVERRIDES) -> Layout:
    """Say what the columns mean, or refuse with the option that would tell us."""
    if len(header.columns) > MAX_COLUMNS:
        raise UserError(
            f"{header.name} has {len(header.columns)} channels; the limit is {MAX_COLUMNS}."
        )
    layout = header.layout or _from_labels(header)
    eeg = _renamed(header, layout, overrides.channels) if overrides.channels else layout.eeg
    if not eeg:
        raise UserError(
            f"{header.name} has no EEG channel. If it is EEG, name its columns with --channels."
        )
    if overrides.mains not in (None, 50, 60):
        raise UserError(f"--mains is 50 or 60, not {overrides.mains}.")
    return replace(
        layout,
        sfreq=_rate(header, layout.sfreq if overrides.sfreq is None else overrides.sfreq),
        eeg=_scaled(header, eeg, overrides.unit),
        calibrated=overrides.unit != COUNTS if overrides.unit else layout.calibrated,
        mains=overrides.mains or layout.mains,
        reference=reference_name(overrides.reference) if overrides.reference else layout.reference,
    )


def _electrode(header: Header, column: int, name: str) -> Electrode:
    """An electrode in its column's own unit; a worth of 0 stands for an unknown unit."""
    return Electrode(name, column, microvolts(header.columns[column].unit) or 0.0)


def _from_labels(header: Header) -> Layout:
    sites = read_labels([column.label for column in header.columns])
    eeg, references = [], set()
    for index, (column, site) in enumerate(zip(header.columns, sites, strict=True)):
        kind = column.type.strip().lower()
        if kind not in _EEG_TYPES:
            continue
        if site:
            eeg.append(_electrode(header, index, site.name))
            references |= {site.reference} - {None}
        elif (kind or not any(sites)) and not _NOT_EEG.search(column.label):
            eeg.append(_electrode(header, index, column.label.strip() or f"#{index}"))
    reference = " and ".join(sorted(map(str, references))) or None
    return Layout(header.sfreq or 0.0, tuple(eeg), device=header.device, reference=reference)


def _renamed(header: Header, layout: Layout, channels: tuple[str, ...]) -> tuple[Electrode, ...]:
    """Apply --channels: a name for every column or every EEG column, or OLD=NEW pairs."""
    known = {electrode.column: electrode for electrode in layout.eeg}
    if all("=" in item for item in channels):
        pairs = [item.rsplit("=", 1) for item in channels]
        names = {column: electrode.name for column, electrode in known.items()}
        names |= {_find(header, layout, old.strip()): new for old, new in pairs}
    elif len(channels) == len(known):
        names = dict(zip(known, channels, strict=True))
    elif len(channels) == len(header.columns):
        names = dict(enumerate(channels))
    else:
        raise UserError(
            f"--channels has {len(channels)} names, but {header.name} has {len(header.columns)} "
            f"columns, {len(known)} of them EEG. Name each in order, with - for one to leave out, "
            "or give pairs such as 1=Fp1,2=Fpz."
        )
    eeg = []
    for column, text in sorted(names.items()):
        if text.strip() not in ("", "-"):
            name = site.name if (site := read_label(text)) else text.strip()
            eeg.append(replace(known.get(column) or _electrode(header, column, name), name=name))
    return tuple(eeg)


def _find(header: Header, layout: Layout, old: str) -> int:
    """The column that the left side of OLD=NEW means: a label, or a number counted from 1."""
    found = {i for i, c in enumerate(header.columns) if c.label.strip().lower() == old.lower()}
    found |= {e.column for e in layout.eeg if e.name.lower() == old.lower()}
    if len(found) == 1:
        return found.pop()
    if old.isdecimal() and 1 <= int(old) <= len(header.columns):
        return int(old) - 1
    raise UserError(
        f"--channels: {header.name} has {len(found)} columns called {old}. "
        f"Give the column's number, from 1 to {len(header.columns)}."
    )


def _scaled(header: Header, eeg: tuple[Electrode, ...], unit: str | None) -> tuple[Electrode, ...]:
    if unit is not None:
        worth = 1.0 if unit == COUNTS else microvolts(unit)
        if worth is None:
            raise UserError(f"--unit is uV, mV, V or {COUNTS}, not {unit!r}.")
        return tuple(replace(electrode, microvolts=worth) for electrode in eeg)
    # Beside channels in volts, one in another unit (microsiemens, say) is no EEG.
    if voltages := tuple(electrode for electrode in eeg if electrode.microvolts):
        return voltages
    stated = header.columns[eeg[0].column].unit.strip()
    unnamed = "" if any(read_labels([e.name for e in eeg])) else ", and its labels with --channels"
    raise UserError(
        f"{header.name} "
        + (f"gives its unit as {stated!r}, which is no voltage" if stated else "states no unit")
        + f". Give the unit with --unit (uV, mV or V){unnamed}."
    )


def _rate(header: Header, sfreq: float) -> float:
    if not sfreq:
        raise UserError(f"{header.name} states no sampling rate. Give it with --sfreq.")
    if not MIN_SFREQ <= sfreq <= MAX_SFREQ:
        raise UserError(
            f"{header.name} has {sfreq:g} samples a second; EEG needs {MIN_SFREQ:g} to "
            f"{MAX_SFREQ:g}. If that rate is wrong, give the right one with --sfreq."
        )
    return float(sfreq)
