"""Scores one source with one model: it takes contiguous samples and yields events."""

import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from rtscreen.bundle import person
from rtscreen.bundle.card import card_lines
from rtscreen.errors import UserError
from rtscreen.events import Background, Event, ModelInfo, Settled, Summary, Window
from rtscreen.layout.bad_spans import BadSpan
from rtscreen.layout.chunk import Marker
from rtscreen.layout.header import Layout
from rtscreen.scoring.context import Context
from rtscreen.scoring.model import Model
from rtscreen.scoring.windows import PhasedWindow, Windows
from rtscreen.stages.fitted_state import FittedState
from rtscreen.stages.graph import SignalWindow
from rtscreen.stages.phases import ScoredPhase
from rtscreen.stages.timeline import Contiguous
from rtscreen.values import Array
from rtscreen.verdicts.evidence import Evidence
from rtscreen.verdicts.setups import UNDECLARED, Declaration

BATCH_VALUES = 2**14  # signal values per batch of features; this many fit the CPU's cache
WARM_UP_SECONDS = 0.005  # a model that takes longer is not warmed up


class Scorer:
    def __init__(
        self,
        model: Model,
        layout: Layout,
        source: str,
        declared: Declaration = UNDECLARED,
        latency_ms: Callable[[int], float] | None = None,
        fitted_state: FittedState | None = None,
        markers: Sequence[Marker] = (),
        bad_spans: Sequence[BadSpan] = (),
    ) -> None:
        """`latency_ms` tells how long ago the sample of a given number arrived."""
        manifest = model.manifest
        settings = manifest.graph
        if manifest.person and not person.matches(manifest.person, declared.participant):
            raise UserError(
                f"the model {model.name} is one person's own, and runs only with their code as "
                "--participant. For anybody else, train another."
            )
        try:
            self._windows = Windows(settings, layout, fitted_state, markers, bad_spans=bad_spans)
        except UserError as error:
            raise UserError(
                f"the model {model.name} does not fit {source}: {error} To record without a "
                "model, use --model none; `rtscreen train` makes one for your own electrodes."
            ) from error
        self._graph, self.expect = self._windows.graph, self._windows.expect
        self._manifest, self._source, self._latency_ms = manifest, source, latency_ms
        self._extract = manifest.features.build(settings.names, settings.sfreq, settings.samples)
        self._batch = max(1, BATCH_VALUES // (len(settings.names) * settings.samples))
        self._context = Context(model.engine, manifest.context)
        self._spare_context = Context(model.engine, manifest.context)
        self._last_signal: Array | None = None
        self._quickest = 0.0  # of the warm-ups so far, in seconds
        self._evidence = Evidence(
            manifest, declared, layout, self._graph.names, self._windows.phases
        )
        self._targets = [target.name for target in manifest.targets]
        self._block: list[PhasedWindow] = []
        self._block_scores = np.empty((0, len(self._targets)))
        self._unusable: Counter[str] = Counter()
        self.info = ModelInfo(
            model.name,
            model.engine.name,
            self._graph.names,
            {target.name: target.kind for target in manifest.targets},
            manifest.context,
            max(target.needed_seconds for target in manifest.targets),
            manifest.simulated,
            self._evidence.lasting_caveats,
            model.digest,
        )

    @property
    def due(self) -> int:
        """How many samples the stream must reach before there is anything to do."""
        return self._graph.due

    def push(self, stretch: Contiguous) -> Iterator[Event]:
        if stretch.fresh:
            yield from self._settle()
        self._evidence.headset.gaps(stretch)
        windows = self._windows.push(stretch)
        for first in range(0, len(windows), self._batch):
            batch = windows[first : first + self._batch]
            usable = [window.signal for window, _ in batch if window.reason is None]
            features = self._extract(np.array(usable)) if usable else {}
            rows = iter(range(len(usable)))
            for window, phase in batch:
                self._evidence.see(window)
                if window.reason is None:
                    yield from self._score(window, phase, features, next(rows))
                else:
                    self._unusable[window.reason] += 1
                    yield from self._settle()
                    yield self._window_event(window, phase, {})

    def warm_up(self) -> None:
        """Score the last window again and drop the result, to bring the model back into the cache.

        After two idle seconds a small model takes about twice as long. A large one gains little.
        """
        if self._last_signal is not None and self._quickest < WARM_UP_SECONDS:
            start = time.thread_time()
            self._spare_context.step(self._extract(self._last_signal[None]), 0)
            taken = time.thread_time() - start
            self._quickest = min(self._quickest or taken, taken)

    def finish(self) -> Iterator[Event]:
        self._windows.finish()
        yield from self._settle()

    def conclude(self) -> Iterator[Event]:
        """Yield the closing events, of which the summary is last. Call `finish` first."""
        name, usable, profile = self.info.name, len(self._evidence), self._evidence.profile
        spectrum = dict(
            zip(self.info.electrodes, profile.spectrum().round(4).tolist(), strict=True)
        )
        yield Background(
            name, card_lines(self._manifest), profile.hz.tolist(), spectrum if usable else {}
        )
        outcomes, by_phase = self._evidence.conclude()
        windows, unusable = usable + self._unusable.total(), dict(self._unusable)
        yield Summary(
            self._source,
            name,
            windows,
            usable,
            outcomes,
            unusable,
            self.info.simulated,
            by_phase,
            self.info.engine,
        )

    def _score(
        self, window: SignalWindow, phase: ScoredPhase | None, features: dict[str, Array], row: int
    ) -> Iterator[Event]:
        self._block_scores = self._context.step(features, row)
        if not np.isfinite(self._block_scores).all():
            raise UserError(
                f"the model {self.info.name} gave a score that is not a number. Train it again."
            )
        self._block.append((window, phase))
        self._last_signal = window.signal
        yield self._window_event(
            window, phase, dict(zip(self._targets, self._block_scores[-1].tolist(), strict=True))
        )
        if len(self._block) == self._context.size:
            yield from self._settle()

    def _window_event(
        self, window: SignalWindow, phase: ScoredPhase | None, scores: dict[str, float]
    ) -> Window:
        latency = self._latency_ms(window.last) if self._latency_ms else None
        caveats = self._evidence.caveats(phase) if scores else {}
        return Window(
            self.info.name,
            window.index,
            window.start,
            self._manifest.graph.seconds,
            window.reason is None,
            window.reason,
            scores,
            latency,
            window.faults,
            {name: name not in caveats for name in scores},
            caveats,
            phase.name if phase else None,
        )

    def _settle(self) -> Iterator[Event]:
        if self._block:
            block, self._block = self._block, []
            self._context.reset()
            scores = dict(zip(self._targets, self._block_scores.T.tolist(), strict=True))
            self._evidence.add([window for window, _ in block], self._block_scores)
            caveats = [self._evidence.caveats(phase) for _, phase in block]
            grounded = {name: [name not in each for each in caveats] for name in self._targets}
            yield Settled(self.info.name, [window.index for window, _ in block], scores, grounded)
