"""The causal graph: from contiguous raw samples to gated windows at the model's rate."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from msgspec import Meta

from rtscreen.errors import UserError
from rtscreen.layout.bad_spans import BadSpan, BadSpans
from rtscreen.layout.chunk import Picker
from rtscreen.layout.electrodes import pick
from rtscreen.layout.header import Layout
from rtscreen.stages.artefact_gate import ArtefactGate
from rtscreen.stages.common_average import CommonAverage
from rtscreen.stages.filter import BandPass
from rtscreen.stages.fitted_state import FittedState
from rtscreen.stages.gate import FAULTS, OPEN, CountScale, Gate
from rtscreen.stages.ica import Ica
from rtscreen.stages.resample import Resampler
from rtscreen.stages.stage import Stage, ZeroPhase
from rtscreen.stages.timeline import Contiguous
from rtscreen.values import Array, Value

AnyStage: TypeAlias = BandPass | CommonAverage | Ica  # a new stage joins this union


class GraphSettings(Value, frozen=True):
    electrodes: tuple[tuple[str, ...], ...]  # each with the stand-ins that it accepts
    sfreq: Annotated[float, Meta(ge=50, le=5000)]
    seconds: Annotated[float, Meta(ge=0.25, le=120)]
    stages: tuple[AnyStage, ...]
    gate: Gate = Gate()
    settling_seconds: Annotated[float, Meta(ge=0, le=600)] = 2.0
    accepts_counts: bool = False  # in an unknown unit; the gate's limits are then relative

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(choices[0] for choices in self.electrodes)

    @property
    def samples(self) -> int:
        return round(self.seconds * self.sfreq)

    @property
    def learning_seconds(self) -> float:
        """The seconds of clean signal that the stages need before a window can be used."""
        return sum(stage.learning_seconds for stage in self.stages)


class SignalWindow(NamedTuple):
    """One window of signal."""

    index: int  # type: ignore[assignment]
    start: float
    signal: Array  # (electrodes, samples), filtered, in µV
    reason: str | None  # why it is unusable
    faults: dict[str, str]  # the reason, by electrode
    last: int  # the number in the stream of the raw sample that completed it
    raw: Array  # (electrodes, samples): the same span at the source's rate, unfiltered


class Graph:
    def __init__(
        self,
        settings: GraphSettings,
        layout: Layout,
        fitted_state: FittedState | None = None,
        *,
        every: bool = False,
        zero_phase: bool = False,
        bad_spans: Sequence[BadSpan] = (),
    ) -> None:
        """With `every`, it takes all of the layout's electrodes, whatever their names.

        With `zero_phase` it is not causal, and each pushed stretch must be a whole segment.
        """
        self._settings, self._size, self._gated = settings, settings.samples, settings.gate != OPEN
        chosen = range(len(layout.eeg)) if every else pick(layout.names, settings.electrodes)
        self._electrodes = [layout.eeg[i] for i in chosen]
        self.names = tuple(electrode.name for electrode in self._electrodes)
        if not (layout.calibrated or settings.accepts_counts):
            raise UserError("the model needs microvolts, not raw counts. Give --unit.")
        top = max((s.high_hz for s in settings.stages if isinstance(s, BandPass)), default=0)
        if layout.sfreq <= 2 * top:
            raise UserError(
                f"the model reads up to {top:g} Hz, which {layout.sfreq:g} samples a second "
                f"cannot hold. Record at more than {2 * top:g} Hz."
            )
        self._layout = layout
        self._reports_contact = any(e.contact is not None for e in self._electrodes)
        self._pick = Picker(self._electrodes)
        self._resampler = Resampler(layout.sfreq, settings.sfreq)
        stages: list[Stage] = [
            ZeroPhase(stage, settings.names, settings.sfreq)
            if zero_phase
            else stage.build(settings.names, settings.sfreq, fitted_state or FittedState())
            for stage in settings.stages
        ]
        unmixed = next((i for i, stage in enumerate(settings.stages) if stage.mixes), len(stages))
        self._stages: list[Stage] = [self._resampler, *stages[:unmixed]]
        self._mixing = stages[unmixed:]  # they see whole windows, so the gate can see both sides
        self._count_scale = None if layout.calibrated else CountScale()
        self._artefacts = ArtefactGate(self.names, layout) if settings.gate.artefacts else None
        self._marked = BadSpans(bad_spans, self.names)
        self._settling = math.ceil(settings.settling_seconds / settings.seconds)
        self._index = 0
        self._restart(0, 0.0)

    def _restart(self, first: int, start: float) -> None:
        for stage in self._stages + self._mixing:
            stage.reset()
        if self._artefacts:
            self._artefacts.reset()
        self._first, self._start, self._windows_done = first, start, 0
        self._rest = np.empty((len(self._electrodes), 0))
        self._raw: list[Array] = []  # since the last window's end

    @property
    def due(self) -> int:
        """How many samples the stream must reach before another window can end."""
        return self._first + self._resampler.inputs_for((self._windows_done + 1) * self._size)

    def push(self, stretch: Contiguous) -> list[SignalWindow]:
        if stretch.fresh:
            self._restart(stretch.first, stretch.start)
        signal = self._pick(stretch.samples)
        self._raw.append(signal)
        for stage in self._stages:
            signal = stage.push(signal)
        if self._rest.shape[1]:
            signal = np.concatenate((self._rest, signal), axis=1)
        size = self._size
        complete = signal.shape[1] // size * size
        self._rest = signal[:, complete:]
        if not complete:
            return []
        mixed = signal = signal[:, :complete]
        for stage in self._mixing:
            mixed = stage.push(mixed)
        before = signal.reshape(len(signal), -1, size).swapaxes(0, 1)
        windows = mixed.reshape(len(mixed), -1, size).swapaxes(0, 1)
        faults = self._faults(before, windows).tolist()
        spans = self._raw_spans(len(windows))
        return [self._window(stretch, *parts) for parts in zip(windows, faults, spans, strict=True)]

    def _raw_spans(self, count: int) -> list[Array]:
        """Return the raw samples of the next `count` windows. Lengths may differ by a sample."""
        size, done = self._size, self._windows_done
        ends = [self._resampler.inputs_for((done + n) * size) for n in range(count + 1)]
        before = ends[0] if done else 0
        raw = self._raw[0] if len(self._raw) == 1 else np.concatenate(self._raw, axis=1)
        edges = [0, *(end - before for end in ends[1:])]
        self._raw = [raw[:, edges[-1] :]]
        return [raw[:, start:stop] for start, stop in pairwise(edges)]

    def _faults(self, before: Array, after: Array) -> Array:
        if not self._gated:
            return np.zeros(before.shape[:2], int)
        if self._count_scale:
            uv_per_unit = self._count_scale.uv_per_unit(before)
            before, after = before * uv_per_unit, after * uv_per_unit
        settings = self._settings
        return settings.gate.faults(before, settings.sfreq, after if self._mixing else None)

    def _window(
        self, stretch: Contiguous, window: Array, codes: list[int], raw: Array
    ) -> SignalWindow:
        last = self.due - 1
        row = stretch.samples[max(0, last - stretch.first)]
        rail = self._layout.rail_uv
        learning = math.isnan(window[0, 0])
        faults = {}
        suspect = any(codes) or rail or self._reports_contact
        for electrode, code in zip(self._electrodes, codes, strict=True) if suspect else ():
            if electrode.contact is not None and row[electrode.contact] == 0:
                faults[electrode.name] = "no contact"
            elif rail and abs(row[electrode.column] * electrode.microvolts) >= 0.999 * rail:
                faults[electrode.name] = "railed"
            elif (fault := FAULTS[code]) and not (learning and fault == "amplitude"):
                faults[electrode.name] = fault
        if self._artefacts:
            found = zip(self.names, self._artefacts.faults(raw), strict=True)
            faults = {name: kind for name, kind in found if kind} | faults
        start = self._start + self._windows_done * self._size / self._settings.sfreq
        faults |= dict.fromkeys(self._marked.during(start, self._settings.seconds), "marked")
        reason = next(iter(faults.values()), "calibrating" if learning else None)
        if faults and len(faults) <= self._settings.gate.bad_share * len(codes):
            # The model does without these electrodes. It knows them by their zeros.
            good = np.array([name not in faults for name in self.names])
            window, reason = np.where(good[:, None], window, 0.0), None
        if self._windows_done < self._settling:
            reason = "gap" if self._first else "settling"
        elif stretch.wrong_sfreq:
            reason = "rate"
        self._windows_done += 1
        self._index += 1
        return SignalWindow(self._index - 1, start, window, reason, faults, last, raw)
