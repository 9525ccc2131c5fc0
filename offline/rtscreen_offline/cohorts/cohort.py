"""A cohort: labelled recordings of people."""

from dataclasses import dataclass
from pathlib import Path

from rtscreen.files import open_recording
from rtscreen.files.recording import Recording
from rtscreen.layout.header import NO_OVERRIDES, Overrides


@dataclass(frozen=True)
class Entry:
    """One labelled recording."""

    file: Path
    participant: str
    labels: tuple[int, ...]  # 0 or 1, in the order of the recipe's targets
    overrides: Overrides = NO_OVERRIDES
    trial: str = ""
    condition: str = ""

    def open(self) -> Recording:
        return open_recording(self.file, self.overrides)

    def files(self) -> list[Path]:
        """Every file whose bytes the signal may depend on."""
        if self.file.is_dir():
            return sorted(self.file.glob("*.xdf"))
        return sorted(path for path in self.file.parent.iterdir() if path.stem == self.file.stem)


@dataclass(frozen=True)
class Cohort:
    name: str  # also the name of its set-up, unless `train` is given another
    entries: tuple[Entry, ...]
    credit: str = "A site's own cohort."
    device: str | None = None
    condition: str | None = None
    cautions: tuple[str, ...] = ()
    simulated: bool = False
    problems: tuple[str, ...] = ()  # found while listing it; reported with those of its files
