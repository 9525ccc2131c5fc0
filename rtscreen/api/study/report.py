"""Writing the report of a study, or of one of its participants."""

from collections.abc import Callable
from pathlib import Path

from rtscreen.analysis.pages import person_page, study_page
from rtscreen.api.study.gathering import gather
from rtscreen.atomic import write_whole
from rtscreen.errors import UserError
from rtscreen.reporting.destination import destination, stamp
from rtscreen.reporting.page import REPORT, UNBLINDED
from rtscreen.studies.folder import SESSIONS
from rtscreen.studies.study import Study
from rtscreen.user_dirs import make_private


def study_report(
    folder: str | Path,
    participant: str | None = None,
    *,
    out: str | Path | None = None,
    by: str | None = None,
    unblind: bool = False,
    tell: Callable[[str], object] = lambda _: None,
) -> Path:
    """Write the study's report, grouped `by` an imported column, or one participant's over time."""
    study = Study(folder)
    code = None if participant is None else study.participant(participant)
    if participant is not None and code is None:
        gone = "has withdrawn from" if study.is_withdrawn(participant) else "is not in"
        raise UserError(f"{participant} {gone} the study. `rtscreen study status` lists who is.")
    if code and by:
        raise UserError("--by groups the whole study's report. Leave it or the participant out.")
    # A person's report lies among their recordings, and goes with them if they withdraw.
    home = make_private(study.folder / SESSIONS / code) if code else study.folder
    subject = f"{study.settings.id} {code or ''}"
    path = destination(out, home / (UNBLINDED if unblind else REPORT), subject)
    visits, blind = gather(study, unblind=unblind, tell=tell)
    name = study.folder.name
    if code:
        page = person_page(name, visits, code, stamp(subject), blind=blind)
    else:
        page = study_page(name, visits, stamp(subject), by=by, blind=blind)
    if not code:
        study.record_use("result", path, (visit.participant for visit in visits))
    elif not path.resolve().is_relative_to(home):  # else the log would keep their code for good
        study.record_use("result", path, [code])
    write_whole(path, page)
    return path
