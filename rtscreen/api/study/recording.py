"""Recording a live session into a study."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from rtscreen.api.site_file import with_site_defaults
from rtscreen.api.study.results import keep_events
from rtscreen.errors import UserError
from rtscreen.reporting.event_log import Record
from rtscreen.scoring.model import Model
from rtscreen.session.guided.plan import load_phases
from rtscreen.session.session import Session
from rtscreen.sources.source import Source
from rtscreen.studies.admission import Admission
from rtscreen.studies.records import Headset
from rtscreen.studies.study import Study
from rtscreen.studies.takes import Outcome

if TYPE_CHECKING:
    from rtscreen.api.run import RunSettings


def with_defaults(
    settings: type, given: Mapping[str, Any], tell: Callable[[str], object]
) -> dict[str, Any]:
    """Complete the options from the study's site file, and what is left from the bed's own."""
    if given.get("study") and (site := Study(given["study"]).site):
        own = {"site": given.get("site")}
        given = with_site_defaults(settings, {**given, "site": site}, tell) | own
    return with_site_defaults(settings, given, tell)


def admission_for(settings: "RunSettings") -> Admission | None:
    """Refuse what can be refused before a headset is connected."""
    confirmed = settings.repeat, settings.new_participant, settings.other_headset
    if settings.study is None:
        if settings.visit is not None or any(confirmed):
            raise UserError(
                "--visit, --repeat, --new-participant and --other-headset need --study DIR."
            )
        return None
    if settings.participant is None or settings.visit is None:
        raise UserError("--study needs --participant and --visit, such as P017 and baseline.")
    if settings.out is not None:
        raise UserError("a study keeps its sessions in its own folder. Leave out --out.")
    study = Study(settings.study)
    admission = Admission(study, settings.participant, settings.visit, True, *confirmed)
    admission.check()
    return admission


class StudySession(Session):
    """A session that is a take of a visit. Once it has ended, it has an `outcome`."""

    def __init__(
        self, source: Source, models: Sequence[Model], settings: "RunSettings", admission: Admission
    ) -> None:
        self.outcome: Outcome | None = None
        self._study, planned = admission.study, dict[str, float]()
        for phase in load_phases(settings.phases, settings.participant) if settings.phases else ():
            if phase.scored:
                planned[phase.name] = planned.get(phase.name, 0) + phase.seconds
        self._held = ExitStack()
        take = self._take = self._held.enter_context(
            admission.take(Headset.of(source.layout), planned=planned)
        )
        try:
            own = replace(settings, out=take.folder, participant=take.participant)
            super().__init__(source, models, own)
        except BaseException:
            self._held.close()
            raise

    def _conclude(self) -> None:
        with self._held:
            super()._conclude()
            keep_events(self._study, self._take, Record(self.folder))
        self.outcome = self._study.outcome(self._take)
