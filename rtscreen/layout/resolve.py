"""Turns a header and the user's overrides into a layout."""

from msgspec.structs import replace

from rtscreen.errors import UserError
from rtscreen.layout.columns import completed, electrode, read_layout
from rtscreen.layout.electrodes import read_label, read_labels, reference_name
from rtscreen.layout.header import NO_OVERRIDES, Electrode, Header, Layout, Overrides
from rtscreen.layout.profile_schema import Profile
from rtscreen.layout.profiles import recognise
from rtscreen.layout.units import COUNTS, microvolts

MAX_COLUMNS = 1024
MAX_HEADER_BYTES = 2**22
MIN_SFREQ, MAX_SFREQ = 50.0, 50_000.0


class UnknownUnit(UserError):
    """The source's unit is unknown, though everything else about it is clear."""


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise UserError(f"{name} has {columns} channels; the limit is {MAX_COLUMNS}.")


def check_header_size(name: str, size: int) -> None:
    if size > MAX_HEADER_BYTES:
        raise UserError(f"{name} has a header above the limit of {MAX_HEADER_BYTES >> 20} MB.")


def eeg_columns(header: Header) -> list[int]:
    """Return the columns that count as EEG without any override."""
    profile = recognise(header)
    layout = header.layout or read_layout(completed(header, profile), profile, 0)
    return [electrode.column for electrode in layout.eeg]


def resolve(header: Header, overrides: Overrides = NO_OVERRIDES) -> Layout:
    """Work out what the columns mean, or raise an error that names the option to give."""
    check_width(header.name, len(header.columns))
    profile = recognise(header)
    stated = header.layout.sfreq if header.layout else header.sfreq
    sfreq = stated or profile.sfreq or header.stamped_sfreq or 0.0
    sfreq = sfreq if overrides.sfreq is None else overrides.sfreq
    header = completed(header, profile)
    layout = header.layout or read_layout(header, profile, sfreq if 0 < sfreq < MAX_SFREQ else 0)
    eeg = _renamed(header, layout, overrides.channels) if overrides.channels else layout.eeg
    if not eeg:
        raise UserError(
            f"{header.name} has no EEG channel. If it is EEG, name its columns with --channels."
        )
    if overrides.mains not in (None, 50, 60):
        raise UserError(f"--mains is 50 or 60, not {overrides.mains}.")
    return replace(
        layout,
        sfreq=_rate(header, profile, sfreq),
        eeg=_scaled(header, eeg, overrides.unit),
        calibrated=overrides.unit != COUNTS if overrides.unit else layout.calibrated,
        mains=overrides.mains or layout.mains,
        reference=reference_name(overrides.reference) if overrides.reference else layout.reference,
    )


def _renamed(header: Header, layout: Layout, channels: tuple[str, ...]) -> tuple[Electrode, ...]:
    """Apply --channels: a name for every column or every EEG column, or OLD=NEW pairs."""
    known = {e.column: e for e in layout.eeg}
    if all("=" in item for item in channels):
        pairs = [item.rsplit("=", 1) for item in channels]
        names = {column: e.name for column, e in known.items()}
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
            eeg.append(replace(known.get(column) or electrode(header, column, name), name=name))
    return tuple(eeg)


def _find(header: Header, layout: Layout, old: str) -> int:
    """Return the column that OLD means in OLD=NEW: a label, or an EEG channel's number."""
    matches = {i for i, c in enumerate(header.columns) if c.label.strip().lower() == old.lower()}
    matches |= {e.column for e in layout.eeg if e.name.lower() == old.lower()}
    if len(matches) == 1:
        return matches.pop()
    numbered = [e.column for e in layout.eeg] or range(len(header.columns))
    if old.isdecimal() and 1 <= int(old) <= len(numbered):
        return numbered[int(old) - 1]
    raise UserError(
        f"--channels: {header.name} has {len(matches)} columns called {old}. "
        f"Give the channel's number, from 1 to {len(numbered)}."
    )


def _scaled(header: Header, eeg: tuple[Electrode, ...], unit: str | None) -> tuple[Electrode, ...]:
    if unit is not None:
        uv_per_unit = 1.0 if unit == COUNTS else microvolts(unit)
        if uv_per_unit is None:
            raise UserError(f"--unit is uV, mV, V or {COUNTS}, not {unit!r}.")
        return tuple(replace(e, microvolts=uv_per_unit) for e in eeg)
    # Beside channels in volts, one in another unit (microsiemens, say) is no EEG.
    if voltages := tuple(e for e in eeg if e.microvolts):
        return voltages
    stated = header.columns[eeg[0].column].unit.strip()
    unnamed = "" if any(read_labels([e.name for e in eeg])) else ", and its labels with --channels"
    raise UnknownUnit(
        f"{header.name} "
        + (f"gives its unit as {stated!r}, which is no voltage" if stated else "states no unit")
        + f". Give the unit with --unit (uV, mV or V){unnamed}."
    )


def _rate(header: Header, profile: Profile, sfreq: float) -> float:
    if profile.too_slow and 0 < (rows := header.stamped_sfreq or 0) < MIN_SFREQ:
        raise UserError(
            f"{header.name} has {rows:.2g} rows a second, which is no waveform. {profile.too_slow}"
        )
    if not sfreq:
        raise UserError(f"{header.name} states no sampling rate. Give it with --sfreq.")
    if not MIN_SFREQ <= sfreq <= MAX_SFREQ:
        raise UserError(
            f"{header.name} has {sfreq:g} samples a second; EEG needs {MIN_SFREQ:g} to "
            f"{MAX_SFREQ:g}. If that rate is wrong, give the right one with --sfreq."
        )
    return float(sfreq)
