"""The measures of one tally of spectra. Intervals are the jackknife's, over blocks of time."""

from collections.abc import Sequence

import numpy as np
from scipy.special import stdtrit

from rtscreen.events import Interval, Measure, Measures
from rtscreen.layout.header import Layout
from rtscreen.measures.aperiodic import fit_aperiodic
from rtscreen.measures.bandwidth import bandwidth
from rtscreen.measures.lines import without_lines
from rtscreen.measures.montage import CENTRAL, POSTERIOR, Montage
from rtscreen.measures.names import BANDS, TITLES
from rtscreen.measures.segments import HZ, PERIODOGRAM
from rtscreen.measures.tally import Tally
from rtscreen.values import Array

FEWEST_SECONDS = 10  # of clean signal at an electrode
TOO_LITTLE = f"under {FEWEST_SECONDS} s of clean signal"
FIT_HZ, SHORTEST_FIT_HZ, ALPHA_HZ = (2.0, 30.0), 18.0, (7.0, 13.0)
PEAK_HEIGHT = 0.2  # log10 of power above the aperiodic part
THETA, ALPHA, BETA = (list(BANDS).index(band) for band in ("theta", "alpha", "beta"))
OF_ONE_PHASE = [name for name in TITLES if name != "alpha_reactivity"]


def margin(estimates: Array) -> Array:
    """Return half the 95% interval of the first estimate; each other one leaves out a block."""
    blocks = len(estimates) - 1
    return stdtrit(blocks - 1, 0.975) * np.sqrt((blocks - 1) * estimates[1:].var(axis=0))


def rounded(values: Array) -> Array:
    """Round to four significant digits."""
    scale = 10.0 ** np.clip(3 - np.floor(np.log10(np.abs(values) + 1e-300)), 0, 22)
    return np.rint(values * scale) / scale


class Estimates:
    def __init__(
        self,
        tally: Tally,
        montage: Montage,
        layout: Layout,
        lines: Sequence[int],
        refusal: str | None = None,
    ) -> None:
        """With a `refusal`, which says what is wrong with the signal, nothing is measured."""
        self._tally, self._montage, self._calibrated = tally, montage, layout.calibrated
        self._seconds = tally.seconds * (refusal is None)
        self.usable, self._why_none = self._seconds >= FEWEST_SECONDS, refusal or TOO_LITTLE
        self._scalp = montage.choose((), self.usable)
        self._lacking: dict[str, str] = {}
        if self._scalp:
            self._spectra = without_lines(tally.spectra(), lines)
            self._width = bandwidth(layout.sfreq, self._spectra[0, self._scalp])
            self._lacking = {b: why for b in BANDS if (why := self._width.lacks(*BANDS[b]))}
            self._powers = PERIODOGRAM.band_powers(self._spectra, BANDS.values())
            self._total = self._powers @ [[float(band not in self._lacking)] for band in BANDS]
            self._total += 1e-30

    def values(self) -> dict[str, Measure]:
        if not self._scalp:
            return dict.fromkeys(OF_ONE_PHASE, self.empty(self._why_none))
        back, centre = (self._montage.choose(sites, self.usable) for sites in (POSTERIOR, CENTRAL))
        at_centre = self._powers[:, centre].sum(axis=1)
        alpha = self._powers[:, back, ALPHA].sum(axis=1) / self._total[:, back, 0].sum(axis=1)
        return {
            "alpha_peak_hz": self._alpha_peak(back),
            "aperiodic_exponent": self._exponent(),
            "alpha_asymmetry": self._asymmetry(),
            "theta_beta": self._needs("theta", "beta")
            or self._ratio(at_centre[:, THETA] / at_centre[:, BETA], centre),
            "relative_alpha": self._needs("alpha") or self._ratio(alpha, back, 1.0),
        }

    def shares(self) -> dict[str, float]:
        """Return each band's share of the power, over the scalp."""
        if not self._scalp:
            return {}
        shares = (self._powers[0] / self._total[0])[self._scalp].mean(axis=0).round(3).tolist()
        return {b: share for b, share in zip(BANDS, shares, strict=True) if b not in self._lacking}

    def reactivity(self, eyes_open: "Estimates") -> Measure:
        """Return this alpha power as a multiple of that with open eyes."""
        rows = self._montage.choose(POSTERIOR, self.usable & eyes_open.usable)
        if not rows:
            return self.empty(f"{TOO_LITTLE} with eyes closed, or with eyes open")
        closed, opened = (np.log(e._powers[:, rows, ALPHA].sum(axis=1)) for e in (self, eyes_open))
        spread = np.hypot(margin(closed), margin(opened))
        ratio = np.exp(closed[0] - opened[0] + spread * np.array([0, -1, 1]))
        return self._needs("alpha") or self._measure(ratio, rows)

    def event(self, phase: str | None, seconds: float) -> Measures:
        names = self._montage.names
        clean = self._seconds[: len(names)]
        event = Measures(
            phase,
            float(np.median(clean)),
            self.values(),
            reasons={n: self._why_none for n, ok in zip(names, self.usable, strict=False) if not ok}
            | self._lacking,
            reference=self._montage.reference,
            seconds=seconds,
            electrode_seconds=dict(zip(names, clean.tolist(), strict=True)),
            unit="µV" if self._calibrated else "counts",
        )
        if not self._calibrated:
            event.reasons["power_uv2"] = "the signal is in raw counts, of unknown size"
        if self._scalp:
            event.relative, event.relative_intervals = self._table(self._powers / self._total, 1.0)
            if self._calibrated:
                event.power_uv2, event.power_intervals = self._table(self._powers, np.inf)
            shown = (HZ >= 1) & (min(45, self._width.high_hz) >= HZ)
            spectra = rounded(self._spectra[0][:, shown]).tolist()
            event.hz = HZ[shown].tolist()
            event.spectrum = {n: spectra[row] for row, n in enumerate(names) if self.usable[row]}
        return event

    def empty(self, reason: str, rows: Sequence[int] = ()) -> Measure:
        electrodes = tuple(self._montage.names[row] for row in rows)
        return Measure(None, None, electrodes, self._montage.reference, reason)

    def _needs(self, *bands: str) -> Measure | None:
        return next((self.empty(self._lacking[b]) for b in bands if b in self._lacking), None)

    def _measure(self, value_low_high: Array, rows: Sequence[int]) -> Measure:
        value, low, high = rounded(value_low_high).tolist()
        electrodes = tuple(self._montage.names[row] for row in rows)
        return Measure(value, (low, high), electrodes, self._montage.reference)

    def _plain(self, estimates: Array, rows: Sequence[int]) -> Measure:
        return self._measure(estimates[0] + margin(estimates) * np.array([0, -1, 1]), rows)

    def _ratio(self, estimates: Array, rows: Sequence[int], most: float = np.inf) -> Measure:
        return self._measure(_with_log_interval(estimates, most), rows)

    def _table(
        self, estimates: Array, most: float
    ) -> tuple[dict[str, dict[str, float]], dict[str, dict[str, Interval]]]:
        cells = rounded(_with_log_interval(estimates, most)).tolist()
        rows = [(row, name) for row, name in enumerate(self._montage.names) if self.usable[row]]
        bands = [(at, band) for at, band in enumerate(BANDS) if band not in self._lacking]
        return (
            {name: {band: cells[row][at][0] for at, band in bands} for row, name in rows},
            {name: {band: tuple(cells[row][at][1:]) for at, band in bands} for row, name in rows},
        )

    def _fit(self, rows: Sequence[int]) -> tuple[Array, Array, Array]:
        inside = (FIT_HZ[0] <= HZ) & (min(FIT_HZ[1], self._width.fit_hz) >= HZ)
        return HZ[inside], *fit_aperiodic(HZ[inside], self._spectra[:, rows].mean(1)[:, inside])

    def _exponent(self) -> Measure:
        if self._width.fit_hz < SHORTEST_FIT_HZ:
            return self.empty(f"{self._width.cause} leaves too few frequencies for a slope")
        return self._plain(self._fit(self._scalp)[1], self._scalp)

    def _alpha_peak(self, rows: Sequence[int]) -> Measure:
        """Return the centre of gravity of the upper half of the peak, above the aperiodic part."""
        if reason := self._width.lacks(ALPHA_HZ[0], ALPHA_HZ[1] + 4):
            return self.empty(reason, rows)
        hz, _, flat = self._fit(rows)
        own = flat[0]
        crest = np.r_[False, (own[1:-1] >= own[:-2]) & (own[1:-1] >= own[2:]), False]
        heights = np.where(crest & (hz >= ALPHA_HZ[0]) & (hz <= ALPHA_HZ[1]), own, 0)
        top = int(heights.argmax())
        chance = 4 / np.log(10) / np.sqrt(self._tally.counts[rows].min())  # four errors
        near = (np.abs(hz - hz[top]) <= 2.5) & (hz >= ALPHA_HZ[0] - 1)
        weights = np.maximum(flat[:, near] - flat[:, top, None] / 2, 1e-12)
        centres = weights @ hz[near] / (weights.sum(axis=1) + 1e-300)
        if heights[top] < max(PEAK_HEIGHT, chance) or not ALPHA_HZ[0] <= centres[0] <= ALPHA_HZ[1]:
            return self.empty("no alpha peak stands out from the background", rows)
        return self._plain(centres, rows)

    def _asymmetry(self) -> Measure:
        """Return ln(right) - ln(left), from the segments in which both are clean."""
        names = self._montage.names
        for at, pair in enumerate(self._montage.pairs):
            if self.usable[left := len(names) + 2 * at]:
                ratio = self._powers[:, left + 1, ALPHA] / self._powers[:, left, ALPHA]
                rows = [names.index(name) for name in pair]
                return self._needs("alpha") or self._plain(np.log(ratio), rows)
        if self._montage.pairs:
            return self.empty(f"{TOO_LITTLE} on both sides of the forehead at once")
        return self.empty("it needs a left and a right frontal electrode, such as F3 and F4")


def _with_log_interval(estimates: Array, most: float) -> Array:
    """Turn positive (estimates, ...) into (..., 3): the value, and its interval's ends."""
    spread = np.minimum(margin(np.log(estimates)), 20)[..., None] * np.array([0, -1, 1])
    return np.minimum(estimates[0][..., None] * np.exp(spread), most)
