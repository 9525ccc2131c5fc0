"""The analyser that waits for a plan's end, has the model fitted, and then scores with it."""

from collections import deque
from collections.abc import Callable, Iterator

from rtscreen.engines.choice import ONNX_RUNTIME
from rtscreen.errors import UserError
from rtscreen.events import Calibrated, Event
from rtscreen.layout.chunk import Marker
from rtscreen.scoring.model import Model, load_model
from rtscreen.scoring.scorer import Scorer
from rtscreen.session.calibration.fitter import FitError, Fitter, Order
from rtscreen.session.calibration.takeover import LONGEST_LEAD, Takeover
from rtscreen.session.guided.guide import Guide
from rtscreen.stages.timeline import Contiguous

LOOK_EVERY = 0.5  # seconds, since a key can end the plan early
_REMEDY = "The blocks are recorded: `rtscreen calibrate` can try them from the session's folder."


class Calibration:
    """Its thread sleeps during the fit. The ring keeps the signal meanwhile."""

    def __init__(
        self,
        order: Order,
        fitter: Fitter,
        guide: Guide,
        sfreq: float,
        scorer_of: Callable[[Model], Scorer],
    ) -> None:
        self._order, self._fitter, self._guide = order, fitter, guide
        self._sfreq, self._scorer_of = sfreq, scorer_of
        self._recent: deque[Contiguous] = deque()
        self._markers: list[Marker] = []
        self._seen, self._seconds = 0, 0.0
        self._takeover: Takeover | None = None
        self._decided = False

    @property
    def due(self) -> int:
        if self._takeover:
            return self._takeover.due
        soon = self._seen + LOOK_EVERY * self._sfreq
        return int(min(soon, max(self._seen, self._guide.phase_ends) + 1))

    def expect(self, marker: Marker) -> None:
        if self._takeover:
            self._takeover.expect(marker)
        elif not self._decided:
            self._markers.append(marker)

    def push(self, stretch: Contiguous) -> Iterator[Event]:
        self._seen = stretch.first + len(stretch.samples)
        self._seconds = stretch.start + len(stretch.samples) / self._sfreq
        if self._takeover:
            yield from self._takeover.push(stretch)
        elif not self._decided:
            recent, end = self._recent, self._guide.live_from
            recent.append(stretch)
            while len(recent) > 1 and recent[1].first < stretch.first - LONGEST_LEAD * self._sfreq:
                recent.popleft()
            if end is not None and end < self._seen:
                self._decided = True
                yield self._fit(end, stretch.start + (end - stretch.first) / self._sfreq)
                while recent:
                    yield from self.push(recent.popleft())

    def finish(self) -> Iterator[Event]:
        if self._takeover:
            yield from self._takeover.finish()
        elif not self._decided:
            text = f"The session ended before its last block did. {_REMEDY}"
            yield Calibrated(self._seconds, self._seen, self._order.lesson.target, False, text)

    def conclude(self) -> Iterator[Event]:
        if self._takeover:
            yield from self._takeover.conclude()

    def _fit(self, end: int, start: float) -> Calibrated:
        target, bundle = self._order.lesson.target, self._order.bundle
        try:
            test = self._fitter.fit(self._order, end)
            event = Calibrated(
                start, end, target, test.passed, test.message, test.conditions, test.auc
            )
            if test.passed:  # so small a model gains nothing from a GPU, whose engine builds slowly
                model = load_model(bundle, ONNX_RUNTIME)
                scorer = self._scorer_of(model)
                event.model, event.file = scorer.info, bundle.name
                self._takeover = Takeover(
                    scorer, model.manifest.graph, self._sfreq, end, self._markers
                )
        except (FitError, UserError) as error:
            bundle.unlink(missing_ok=True)
            text = f"The fit gave no result: {str(error).rstrip('.')}. {_REMEDY}"
            return Calibrated(start, end, target, False, text)
        return event
