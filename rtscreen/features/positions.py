"""Where the 10-10 system puts each electrode on a spherical head.

These are the positions of MNE's `spherical_1005` montage, and a test holds them to it. MNE rounds
them to four decimals, though, which is enough to make a stored anxiety bundle fail its self-test.
"""

import re

import numpy as np

from rtscreen.errors import UserError
from rtscreen.values import Array

STEP = np.pi / 10  # a tenth of the way from the nasion to the inion
# The steps from the vertex towards the nose at which each row crosses the midline.
ROWS = {"Fp": 4, "AF": 3, "F": 2, "FC": 1, "FT": 1, "C": 0, "T": 0}
ROWS |= {"CP": -1, "TP": -1, "P": -2, "PO": -3, "O": -4}
NAME = re.compile(r"([A-Za-z]+?)(z|[1-9]|10)")


def position(electrode: str) -> Array:
    """Return (right, front) as seen from above. Its length is the angle from Cz, in radians."""
    match = NAME.fullmatch(electrode)
    if match is None or match[1] not in ROWS:
        raise UserError(f"{electrode} has no place on a scalp map. Use 10-10 electrodes.")
    row, number = ROWS[match[1]], 0 if match[2] == "z" else int(match[2])
    quarters = 4 * min(number, 1) if abs(row) == 4 else (number + 1) // 2  # from the midline
    point = _point(quarters * STEP, row * STEP) if quarters >= 4 else _on_row(row, quarters / 4)
    flat = point[:2] * np.arccos(point[2]) / max(np.hypot(*point[:2]), 1e-12)
    return flat * (-1 if number % 2 else 1, 1)


def _point(from_vertex: float, forwards: float) -> Array:
    """Return the point at these two angles on the right half of the unit sphere."""
    across = np.sin(from_vertex)
    return np.array([across * np.cos(forwards), across * np.sin(forwards), np.cos(from_vertex)])


def _on_row(row: int, share: float) -> Array:
    """Return the point `share` of the way from a row's middle to its end, such as Fz to F8."""
    middle, end = _point(row * STEP, np.pi / 2), _point(4 * STEP, row * STEP)
    axis = np.cross(end - middle, (1, 0, 0))
    centre = axis * (axis @ middle) / (axis @ axis)
    up, radius = middle - centre, np.linalg.norm(middle - centre)
    angle = share * np.arccos(up @ (end - centre) / radius**2)
    return centre + np.cos(angle) * up + np.sin(angle) * np.array([radius, 0, 0])
