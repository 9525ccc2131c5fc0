"""What a source says of itself (`Header`), what the user adds (`Overrides`), and the result."""

from rtscreen.values import Value

SIMULATOR = "rtscreen simulator"  # the device of the signals that rtscreen itself makes up
SIMULATED_MARK = " (simulated)"  # ends the name of a device that a maker's software makes up


class Column(Value, frozen=True):
    """One column, spelt as the source spells it. Empty means unstated."""

    label: str = ""
    unit: str = ""
    type: str = ""


class Electrode(Value, frozen=True):
    """A column that holds EEG."""

    name: str
    column: int
    microvolts: float = 1.0  # per stored unit
    contact: int | None = None  # a column that reads 0 while this electrode has no contact


class Counter(Value, frozen=True):
    """A column in which the device numbers its samples."""

    column: int
    modulus: int | None = None
    step: int = 1
    samples_per_count: int = 1


class Validity(Value, frozen=True):
    """A column in which the device marks the samples that it interpolated."""

    column: int
    valid: int = 1
    excuses_one: bool = False  # a single invalid sample does not count as lost


class Layout(Value, frozen=True):
    """The meaning of a source's columns. Everything downstream reads this, never the header."""

    sfreq: float
    eeg: tuple[Electrode, ...]
    counter: Counter | None = None
    validity: Validity | None = None
    battery: int | None = None  # the column of the charge, in per cent
    device: str | None = None
    reference: str | None = None
    mains: int | None = None
    rail_uv: float | None = None
    calibrated: bool = True  # False for raw counts, whose size in microvolts is unknown

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(electrode.name for electrode in self.eeg)

    @property
    def simulated(self) -> bool:
        return (self.device or "").endswith(SIMULATED_MARK)

    def marked(self, source: str) -> str:
        """Return the source's name as people see it: marked, if its signal is made up."""
        return source.removesuffix(SIMULATED_MARK) + SIMULATED_MARK if self.simulated else source

    @property
    def columns(self) -> list[int]:
        """Every column that has a meaning: the EEG first."""
        flags = [flag.column for flag in (self.counter, self.validity) if flag]
        rest = [*flags, *(electrode.contact for electrode in self.eeg), self.battery]
        return [e.column for e in self.eeg] + sorted({c for c in rest if c is not None})


class Header(Value, frozen=True):
    """What a stream or a file states. It never holds a person's name or birth date."""

    name: str
    sfreq: float | None
    columns: tuple[Column, ...]
    type: str = ""  # the LSL stream type
    device: str | None = None
    recorded: str | None = None  # an ISO date
    layout: Layout | None = None  # where the source knows it: a driver, our own stream or XDF
    origin: str = ""  # only to recognise the device by: a stream's name and id, a file's maker
    stamped_sfreq: float | None = None  # the rate that a file's stamps show
    sender: str | None = None  # tells this headset from any other: a serial, or LSL's source id
    serial: str | None = None  # the headset's own number, where it states one
    reference: str | None = None  # as the source spells it
    mains: int | None = None


class Overrides(Value, frozen=True):
    """What the user states about a source. It takes precedence over the header."""

    channels: tuple[str, ...] | None = None
    unit: str | None = None
    sfreq: float | None = None
    mains: int | None = None
    reference: str | None = None


NO_OVERRIDES = Overrides()
