"""Catches a busy clinic's mistakes before a take is made, and keeps the take's place."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from math import isclose

from rtscreen.errors import UserError
from rtscreen.layout.header import NO_OVERRIDES, Overrides
from rtscreen.layout.remarks import some_of
from rtscreen.participants import check_code
from rtscreen.studies.folder import SETTINGS, store, take_record
from rtscreen.studies.records import Headset, Recorded
from rtscreen.studies.recovery import abandoned, holds_signal, in_progress, take_lock
from rtscreen.studies.slips import short_for, slip
from rtscreen.studies.study import Study
from rtscreen.studies.takes import Take, counting
from rtscreen.studies.visits import in_order, visit_key, visit_name
from rtscreen.user_dirs import make_private

RATE_SHARE = 0.01  # by which a rate that is read from stamps may vary


@dataclass(frozen=True)
class Admission:
    """Who is to be recorded, and what the operator has confirmed."""

    study: Study
    participant: str
    visit: str
    live: bool
    repeat: bool = False
    new_participant: bool = False
    other_headset: bool = False

    def check(self) -> tuple[str, str, int]:
        """Return the study's spelling of the code and of the visit, and the take's number."""
        check_code(self.participant)
        study = self.study
        with study.register.locked():
            if study.is_withdrawn(self.participant):
                raise UserError(
                    f"{self.participant} has withdrawn from the study. Check the code; someone who "
                    "consents anew gets a new one."
                )
            if any(abandoned(take.folder, take.record) for take in study.takes(self.participant)):
                study.register.rebuild()
            visit, known = self._visit(), study.participant(self.participant)
            if known is None and self.live and not self.new_participant:
                self._check_newcomer(visit)
            if known and self.live and (other := short_for(self.participant, study.participants())):
                raise UserError(
                    f"{self.participant} reads as {known}, but may be a slip for {other}. Give the "
                    "code in full."
                )
            takes = [take for take in study.takes(self.participant) if take.visit == visit]
        if any(in_progress(take.folder) for take in takes):
            raise UserError(
                f"{known} is being recorded at {visit} right now. Check the code, or let that "
                "recording end."
            )
        if takes and not self.repeat:
            take = counting(takes)
            poor = f", though {take.shortfall}" if take.shortfall else ""
            raise UserError(
                f"{known} has a recording of {visit} already, of {take.record.time[:10]}{poor}. "
                "Check --participant and --visit. To repeat the visit give --repeat, which keeps "
                "the earlier recording."
            )
        return known or self.participant, visit, takes[-1].record.number + 1 if takes else 1

    @contextmanager
    def take(
        self,
        headset: Headset,
        *,
        file: str = "",
        overrides: Overrides = NO_OVERRIDES,
        planned: Mapping[str, float] | None = None,
    ) -> Iterator[Take]:
        """Yield a take whose folder is the caller's to fill. One without signal is removed."""
        study = self.study
        with study.register.locked():
            record = Recorded(
                *self.check(), headset, self.live, file, overrides, {**(planned or {})}
            )
            self._check_headset(headset)
            take = Take(study.folder, record, study.settings.clean_seconds)
            with study.register.changing() as records:
                make_private(take.folder.parent)
                held = take_lock(take.folder).acquire()
                store(take_record(study.folder, record), record)
                records.append(record)
        try:
            with held:
                yield take
        finally:
            if not holds_signal(take.folder, record):
                study.register.rebuild()

    def _visit(self) -> str:
        name, names = visit_name(self.visit), self.study.visit_names()
        if known := {visit_key(each): each for each in names}.get(visit_key(name)):
            return known
        if self.study.settings.visits:
            raise UserError(
                f"the study has no visit {name}; it has {', '.join(names)}. Give one of those, or "
                f"add it to `visits` in {self.study.folder / SETTINGS}."
            )
        return name

    def _check_newcomer(self, visit: str) -> None:
        code, names = self.participant, self.study.visit_names()
        way_on = f"Check the code. If {code} is right, and new, give --new-participant."
        if found := slip(code, self.study.participants()):
            raise UserError(
                f"{code} is not in the study, and differs from {found[0]} by {found[1]}. {way_on}"
            )
        if names and visit != in_order(self.study.settings.planned and names, [*names, visit])[0]:
            raise UserError(
                f"{code} is not in the study, and {visit} is not its first visit, {names[0]}. "
                + way_on
            )

    def _check_headset(self, headset: Headset) -> None:
        if self.other_headset:
            return
        used = Counter(take.record.headset for take in self.study.takes())
        if used and (difference := _difference(headset, used.most_common(1)[0][0])):
            raise UserError(
                f"this is another headset than the study's: {difference}. Measures and scores do "
                "not compare between headsets. Use the study's, or give --other-headset."
            )


def _difference(new: Headset, usual: Headset) -> str:
    """Name what differs. A device or a reference that one of the two leaves unstated does not."""
    found = []
    if new.device and usual.device and new.device.casefold() != usual.device.casefold():
        found.append(f"it is {new.device}, not {usual.device}")
    if not isclose(new.sfreq, usual.sfreq, rel_tol=RATE_SHARE):
        found.append(f"it samples at {new.sfreq:g} Hz, not {usual.sfreq:g}")
    if new.reference and usual.reference and new.reference != usual.reference:
        found.append(f"its reference is {new.reference}, not {usual.reference}")
    if lacking := [name for name in usual.electrodes if name not in new.electrodes]:
        found.append(f"it lacks {some_of(lacking)}")
    if extra := [name for name in new.electrodes if name not in usual.electrodes]:
        found.append(f"it also has {some_of(extra)}")
    return "; ".join(found)
