"""Removing a participant from a study."""

from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from rtscreen.derived import cached_from
from rtscreen.errors import UserError
from rtscreen.participants import check_code
from rtscreen.reporting.page import REPORT, UNBLINDED
from rtscreen.studies.folder import SESSIONS
from rtscreen.studies.records import Withdrawn
from rtscreen.studies.recovery import in_progress
from rtscreen.studies.study import Study


class Withdrawal(msgspec.Struct, frozen=True, tag="withdrawal", tag_field="type"):
    participant: str
    recordings: list[str]  # the takes' folders
    values: int
    cached_files: int
    still_resting: list[tuple[str, str]]  # the kind and the path of what rtscreen leaves alone

    def lines(self) -> Iterator[str]:
        yield f"Withdrawing {self.participant} removes, for good:"
        yield from (f"  the recording {folder}" for folder in self.recordings)
        yield f"  imported values: {self.values}; cached files: {self.cached_files}"
        yield "  the reports in the study's folder, which `study report` makes again"
        if self.still_resting:
            yield "These still rest on their data. Delete them, or make them again:"
            yield from (f"  the {kind} {path}" for kind, path in self.still_resting)
        yield "Backups, your own sheets and the originals of added recordings are not touched."


def study_withdraw(
    folder: str | Path,
    participant: str,
    *,
    yes: bool = False,
    confirm: Callable[[Withdrawal], bool] | None = None,
) -> Withdrawal:
    """Remove all that the study and the cache hold of a person, given `yes` or if `confirm`ed."""
    study = Study(folder)
    check_code(participant)
    listed, _ = _holdings(study, participant)
    if not yes and not (confirm and confirm(listed)):
        raise UserError(f"nothing was removed. To withdraw {listed.participant}, give --yes.")
    with study.register.locked():
        withdrawal, cached = _holdings(study, participant)
        if withdrawal.recordings != listed.recordings:
            raise UserError(f"{participant} has just been recorded again, so nothing was removed.")
        # These go first, since only the recordings lead to what is cached.
        for path in (*cached, *_reports(study)):
            path.unlink(missing_ok=True)
        study.change(Withdrawn(study.settings.token(participant)))
    return withdrawal


def _reports(study: Study) -> list[Path]:
    """Return the study's own reports, which may list a person's code."""
    return [study.folder / name for name in (REPORT, UNBLINDED)]


def _holdings(study: Study, participant: str) -> tuple[Withdrawal, list[Path]]:
    if (code := study.participant(participant)) is None:
        state = (
            "has withdrawn already" if study.is_withdrawn(participant) else "is not in the study"
        )
        raise UserError(f"{participant} {state}. `rtscreen study status` lists the codes.")
    takes = study.takes(code)
    if any(in_progress(take.folder) for take in takes):
        raise UserError(f"{code} is being recorded right now. End that session first.")
    own = study.folder / SESSIONS / code
    cached = cached_from(filter(Path.is_file, own.glob("*/take-*/*")))
    resting = (use for use in study.uses() if code in use.participants)
    going = {own, *_reports(study)}
    uses = [
        (str(use.kind), use.path)
        for use in resting
        if going.isdisjoint([Path(use.path), *Path(use.path).parents])
    ]
    values = sum(map(len, study.given_values().get(code, {}).values()))
    folders = [str(take.folder) for take in takes]
    return Withdrawal(code, folders, values, len(cached), list(dict.fromkeys(uses))), cached
