"""The report's charts. Each is returned as a data URL of an SVG picture, to embed in the page."""

import base64
import functools
import io
from collections.abc import Callable, Sequence
from typing import ParamSpec

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve, roc_curve

from rtscreen.errors import UserError
from rtscreen.features.extractor import BANDS
from rtscreen.features.positions import position
from rtscreen.features.scalp import RADIUS, interpolation
from rtscreen.values import Array
from rtscreen_offline.audit.band_differences import Difference
from rtscreen_offline.audit.raw_spectra import HZ
from rtscreen_offline.crossval.fold_jobs import FoldResult
from rtscreen_offline.crossval.results import TargetAttribution
from rtscreen_offline.stats.metrics import Scored

P = ParamSpec("P")

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#888888"
STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "rtscreen",
    "font.size": 9,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "legend.frameon": False,
}
MAP_SIZE = 96
MAX_CURVES = 50


def _chart(draw: Callable[P, Figure | None]) -> Callable[P, str | None]:
    @functools.wraps(draw)
    def address(*args: P.args, **kwargs: P.kwargs) -> str | None:
        with matplotlib.rc_context(STYLE):  # type: ignore[arg-type]
            if (figure := draw(*args, **kwargs)) is None:
                return None
            picture = io.BytesIO()
            figure.savefig(picture, format="svg", metadata={"Date": None, "Creator": None})
        return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()

    return address


def _row(count: int, height: float, widths: Sequence[int] | None = None) -> tuple[Figure, Array]:
    """Create a figure, and an array of its `count` axes side by side."""
    figure = Figure((10, height), layout="constrained")
    return figure, figure.subplots(1, count, squeeze=False, width_ratios=widths)[0]


@_chart
def curves(windows: Sequence[Scored], means: Sequence[Scored], name: str) -> Figure:
    """Plot the ROC, precision-recall and calibration curves, with one line for each seed."""
    figure, (roc, precision, calibration) = _row(3, 3.3)
    for repeats, words, colour, bins in ((windows, "Windows", BLUE, 10), (means, name, ORANGE, 5)):
        for seed, (labels, scores, _) in enumerate(r for r in repeats if np.ptp(r.labels)):
            line = {
                "color": colour,
                "linewidth": 1.2,
                "alpha": 0.8,
                "label": None if seed else words,
            }
            roc.plot(*roc_curve(labels, scores)[:2], **line)
            precisions, recalls, _ = precision_recall_curve(labels, scores)
            precision.plot(recalls, precisions, drawstyle="steps-post", **line)
            seen, said = calibration_curve(labels, scores, n_bins=bins, strategy="quantile")
            calibration.plot(said, seen, marker="o", markersize=3, **line)
    chance = {"color": GREY, "linestyle": ":", "linewidth": 1}
    precision.axhline(windows[0].labels.mean(), **chance)
    for axes in (roc, calibration):
        axes.plot((0, 1), (0, 1), **chance)
    limits = {"xlim": (-0.02, 1.02), "ylim": (-0.02, 1.02)}
    roc.set(title="ROC", xlabel="1 − specificity", ylabel="Recall", **limits)
    precision.set(title="Precision and recall", xlabel="Recall", ylabel="Precision", **limits)
    calibration.set(title="Calibration", xlabel="Mean score", ylabel="Share positive", **limits)
    figure.legend(*roc.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


@_chart
def losses(results: Sequence[FoldResult]) -> Figure:
    results = results[:MAX_CURVES]
    panels = {"losses": "Training loss"}
    if any(result.validation for result in results):
        panels["validation_losses"] = "Validation loss"
        panels["validation"] = "Validation balanced accuracy"
    figure, row = _row(len(panels), 2.6)
    for axes, (field, title) in zip(row, panels.items(), strict=True):
        for result in results:
            if values := getattr(result, field):
                axes.plot(range(1, len(values) + 1), values, color=BLUE, linewidth=0.8, alpha=0.6)
                axes.plot(result.epoch, values[result.epoch - 1], "o", color=ORANGE, markersize=4)
        axes.set(title=title, xlabel="Epoch")
        axes.locator_params("x", integer=True, min_n_ticks=1)
    return figure


@_chart
def spectra(by_label: Sequence[Array]) -> Figure:
    """Plot the median and quartiles of each label's spectra: (people, HZ), in decibels."""
    figure, (axes,) = _row(1, 2.8)
    for label, (people, colour) in enumerate(zip(by_label, (BLUE, ORANGE), strict=True)):
        low, middle, high = np.percentile(people, (25, 50, 75), axis=0)
        axes.fill_between(HZ, low, high, color=colour, alpha=0.18, linewidth=0)
        axes.plot(HZ, middle, color=colour, label=f"Label {label} ({len(people)} people)")
    axes.set(xlabel="Hz", ylabel="Power (dB)", xlim=(0, HZ[-1]))
    axes.legend()
    return figure


@_chart
def scalp_maps(differences: Sequence[Difference]) -> Figure | None:
    by_band = {band: [d for d in differences if d.band == band and _placed(d)] for band in BANDS}
    by_band = {band: rows for band, rows in by_band.items() if rows}
    if not by_band:
        return None
    figure, row = _row(len(by_band), 2.2)
    limit = max(abs(d.difference_db) for rows in by_band.values() for d in rows)
    colours = {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit}
    for axes, (band, rows) in zip(row, by_band.items(), strict=True):
        points = np.array([position(d.electrode) for d in rows])
        values, head = [d.difference_db for d in rows], Circle((0, 0), RADIUS, fill=False)
        axes.add_patch(head)
        if len(rows) >= 8:  # between fewer, a smooth map would be mostly invention
            weights = _map_weights(tuple(d.electrode for d in rows))
            pixels = np.where(weights.any(axis=0), values @ weights, np.nan).reshape(MAP_SIZE, -1)
            axes.imshow(pixels, extent=(-RADIUS, RADIUS) * 2, **colours)
        size = 14 if len(rows) >= 8 else 160
        dots = axes.scatter(*points.T, size, values, edgecolors="k", linewidths=0.4, **colours)
        axes.scatter(*points[[d.p_fdr < 0.05 for d in rows]].T, 14, "k")
        axes.plot(RADIUS * np.array([-0.1, 0, 0.1]), RADIUS * np.array([1, 1.12, 1]), "k", lw=1)
        reach = (-1.15 * RADIUS, 1.15 * RADIUS)
        axes.set(title=band, aspect="equal", xlim=reach, ylim=reach)
        axes.set_axis_off()
    figure.colorbar(dots, ax=row, label="Label 1 − label 0 (dB)", shrink=0.85)
    return figure


@functools.lru_cache(1)
def _map_weights(electrodes: tuple[str, ...]) -> Array:
    return interpolation(np.array([position(name) for name in electrodes]), MAP_SIZE)


def _placed(difference: Difference) -> bool:
    try:
        position(difference.electrode)
    except UserError:
        return False
    return True


@_chart
def attribution(shap: TargetAttribution, electrodes: Sequence[str], bands: Sequence[str]) -> Figure:
    sizes, (low, high) = np.array(shap.mean_absolute), np.array(shap.mean_by_label)
    figure, row = _row(4, max(2.6, 0.17 * len(electrodes) + 1), (3, 3, 2, 2))
    limit = np.abs(high - low).max()
    panels = (
        ("Mean |SHAP|", sizes, {"cmap": "Blues", "vmin": 0}),
        ("SHAP, label 1 − label 0", high - low, {"cmap": "RdBu_r", "vmin": -limit, "vmax": limit}),
    )
    for axes, (title, values, colours) in zip(row, panels, strict=False):
        figure.colorbar(axes.pcolormesh(values, **colours))
        axes.set_xticks(np.arange(len(bands)) + 0.5, bands, rotation=45)
        axes.set_yticks(np.arange(len(electrodes)) + 0.5, electrodes)
        axes.set_title(title)
    for axes, names, axis, title in (
        (row[2], electrodes, 1, "electrode"),
        (row[3], bands, 0, "band"),
    ):
        axes.barh(names, sizes.sum(axis), color=BLUE)
        axes.set_title(f"|SHAP| by {title}")
    for axes in row:
        axes.invert_yaxis()
    return figure


@_chart
def gate(by_label: Sequence[Sequence[float]]) -> Figure:
    figure, (axes,) = _row(1, 1.8)
    names = ("Label 0", "Label 1")
    axes.boxplot(by_label, orientation="horizontal", widths=0.6, sym="", tick_labels=names)
    for row, (values, colour) in enumerate(zip(by_label, (BLUE, ORANGE), strict=True), 1):
        jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(values))
        axes.scatter(values, row + jitter, 10, colour)
    axes.set_xlabel("Share of the time-frequency token")
    return figure
