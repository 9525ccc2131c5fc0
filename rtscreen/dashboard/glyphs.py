"""Curves and bars, in characters."""

from collections.abc import Sequence

LEVELS = " ▁▂▃▄▅▆▇█"
_DOTS = ((0x40, 0x04, 0x02, 0x01), (0x80, 0x20, 0x10, 0x08))  # braille: by column, from the bottom


def trace(values: Sequence[float], width: int, reach: float) -> str:
    """The latest values as a line of braille, from -`reach` to `reach`."""
    heights = [
        min(3, max(0, int(((value or 0) / reach + 1) * 2))) for value in values[-2 * width :]
    ]
    pairs = zip(heights[::2], heights[1::2], strict=False)
    return "".join(chr(0x2800 + _DOTS[0][a] + _DOTS[1][b]) for a, b in pairs).rjust(width)


def columns(shares: Sequence[float | None], width: int, height: int) -> list[str]:
    """The latest shares (0 to 1) as columns, top row first. A missing one is a dot."""

    def cell(share: float | None, row: int) -> str:
        if share is None:
            return " " if row else "·"
        return LEVELS[min(8, max(0 if row else 1, round((share * height - row) * 8)))]

    return ["".join(cell(s, row) for s in shares[-width:]) for row in reversed(range(height))]


def bar(share: float, width: int) -> str:
    filled = round(min(1.0, share) * width)
    return "█" * filled + "░" * (width - filled)


def plane(
    trail: Sequence[tuple[float, float]], width: int, height: int, *, current: bool
) -> list[str]:
    """Points from (0, 0), bottom left, to (1, 1). With `current`, the last one stands out."""
    cells = [
        [" ─│┼"[(row == height // 2) + 2 * (column == width // 2)] for column in range(width)]
        for row in range(height)
    ]
    for age, (x, y) in enumerate(trail, 1 - len(trail)):
        mark = "●" if current and not age else "·"
        cells[round((1 - y) * (height - 1))][round(x * (width - 1))] = mark
    return ["".join(row) for row in cells]
