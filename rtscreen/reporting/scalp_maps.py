"""Band power over the scalp, as filled contours. The template turns them into SVG."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import scipy  # its parts load on first use

from rtscreen.errors import UserError
from rtscreen.features.positions import position
from rtscreen.values import Array

FEWEST = 8  # electrodes with a known place
HEAD = 100  # its radius in the drawing: the circle through the nasion and the ears
GRID = np.linspace(-1.05 * HEAD, 1.05 * HEAD, 43)
LEAST_RATIO = 4.0  # between a scale's ends, so that a trifling difference fills no whole scale
# Light to dark, so that the order survives a grey printer and colour blindness.
COLOURS = ("#fdf6d8", "#e3f0b8", "#b4dfb4", "#7ccaba", "#47afc1", "#2a8bbb", "#2560a5", "#1f357f")

Powers = Mapping[str, Mapping[str, float]]  # µV², by electrode and band


class ScalpMap(NamedTuple):
    dots: list[tuple[int, int]]  # the electrodes; the nose is up
    layers: list[tuple[str, str]]  # a colour and SVG path data, the lowest first


class ScalpMaps(NamedTuple):
    maps: dict[str, dict[str, ScalpMap]]  # by phase and band
    scales: dict[str, tuple[float, float]]  # each band's ends in µV², the same in every phase


def scalp_maps(phases: Mapping[str, Powers]) -> ScalpMaps:
    """Map each band, in the phases that have enough electrodes all over the head."""
    maps: dict[str, dict[str, ScalpMap]] = {}
    placed = {phase: _places(powers) for phase, powers in phases.items()}
    placed = {phase: places for phase, places in placed.items() if _cover_the_head(places)}
    rows = [phases[phase][name] for phase, places in placed.items() for name in places]
    bands = [band for band in rows[0] if all(row.get(band) for row in rows)] if rows else []
    scales = {band: _scale([row[band] for row in rows]) for band in bands}
    for phase, places in placed.items():
        for band, scale in scales.items():
            powers = np.array([phases[phase][name][band] for name in places])
            maps.setdefault(phase, {})[band] = _map(np.array([*places.values()]), powers, scale)
    return ScalpMaps(maps, scales)


def _places(powers: Powers) -> dict[str, Array]:
    places = {}
    for name in filter(powers.get, powers):
        with suppress(UserError):  # an ear, a bipolar pair or a number has no place
            places[name] = position(name) * (1, -1) * HEAD / (np.pi / 2)
    # The 10-10 system has spellings that share a place, such as C7 and T7.
    return dict({(*place.round(),): (name, place) for name, place in places.items()}.values())


def _cover_the_head(places: Mapping[str, Array]) -> bool:
    points = np.array([*places.values()])
    return len(points) >= FEWEST and bool(
        (points.min(axis=0) < -HEAD / 4).all() and (points.max(axis=0) > HEAD / 4).all()
    )


def _scale(powers: list[float]) -> tuple[float, float]:
    widening = max(1.0, LEAST_RATIO * min(powers) / max(powers)) ** 0.5
    return min(powers) / widening, max(powers) * widening


def _map(points: Array, powers: Array, scale: tuple[float, float]) -> ScalpMap:
    from contourpy import contour_generator

    grid = np.stack(np.meshgrid(GRID, GRID), axis=-1)
    logs = np.log(powers)
    # A linear kernel invents no peak between electrodes, and no slope beyond them.
    surface = scipy.interpolate.RBFInterpolator(points, logs, kernel="linear")(grid.reshape(-1, 2))
    surface = surface.clip(logs.min(), logs.max()).reshape(grid.shape[:2])
    contours = contour_generator(GRID, GRID, surface, fill_type="OuterOffset")
    levels = np.log(np.geomspace(*scale, len(COLOURS), endpoint=False)) - 1e-9
    layers = []
    for colour, level in zip(COLOURS, levels, strict=True):
        outlines, offsets, *_ = contours.filled(level, np.inf)
        rings = [
            ring
            for outline, starts in zip(outlines, offsets, strict=True)
            for ring in np.split(np.asarray(outline), np.asarray(starts)[1:-1])
        ]
        if rings:
            paths = ("M" + " ".join(f"{x:.0f} {y:.0f}" for x, y in ring) + "z" for ring in rings)
            layers.append((colour, "".join(paths)))
    return ScalpMap([(round(x), round(y)) for x, y in points], layers)
