"""The live measures, each beside that of the person's own first minute."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.text import Text

from rtscreen.dashboard import glyphs
from rtscreen.dashboard.row import heading, line
from rtscreen.events import Measure, Snapshot, Trend
from rtscreen.measures.names import TITLES
from rtscreen.wording import measure_text

LIVE = [name for name in TITLES if name != "alpha_reactivity"]  # which needs two whole phases
LATE = 15.0  # seconds of signal after which a trend is no longer the present one
_LABEL = max(len(TITLES[name]) for name in LIVE)
_MISSING = Measure(None)


def current_trend(snapshot: Snapshot) -> Trend | None:
    """Return the latest trend, or None if the signal or the measures have stopped."""
    trend = snapshot.trend
    live = trend and snapshot.state == "live" and snapshot.seconds <= trend.start + LATE
    return trend if live else None


def direction(now: Measure, first: Measure) -> str:
    """Give an arrow only where the two intervals lie apart, so that chance moves none."""
    if not (now.interval and first.interval):
        return " "
    if now.interval[0] > first.interval[1]:
        return "↑"
    return "↓" if now.interval[1] < first.interval[0] else "≈"


def measure_rows(
    snapshot: Snapshot, history: Sequence[Trend], width: int, room: int
) -> list[RenderableType]:
    """Draw a row for each measure, with its course; two to a row if `room` is short."""
    if snapshot.trend is None:
        return [heading("Measures: waiting for clean signal")]
    clean = f"clean {snapshot.trend.clean_seconds:.0f} s"
    if (trend := current_trend(snapshot)) is None:
        return [heading(f"Measures: none at present; {clean}")]
    against = "against the first minute" if trend.first_minute else "first minute under way"
    title = heading(f"Measures of the last 30 s, {against}; {clean}")
    cells = [_cell(name, trend) for name in LIVE]
    if room > len(LIVE):
        rest = width - cells[0].cell_len - 1
        courses = (_course(name, trend, history, rest) for name in LIVE)
        return [title, *map(Text.append_text, cells, courses)]
    return [title, *(line("  ").join(cells[i : i + 2]) for i in range(0, len(cells), 2))]


def _cell(name: str, trend: Trend) -> Text:
    now, first = trend.values.get(name, _MISSING), trend.first_minute.get(name, _MISSING)
    arrow = direction(now, first)
    value = "--" if now.value is None else measure_text(name, now.value)
    return line(
        TITLES[name],
        (value.rjust(_LABEL + 6 - len(TITLES[name])), "bold"),
        (f" {arrow} ", "dim" if arrow == "≈" else "bold cyan"),
        (f"{'' if first.value is None else measure_text(name, first.value, unit=False):<6}", "dim"),
    )


def _course(name: str, trend: Trend, history: Sequence[Trend], width: int) -> Text:
    """Draw the recent values, with the first minute's at half height; or why there is none."""
    now, first = trend.values.get(name, _MISSING), trend.first_minute.get(name, _MISSING)
    if now.value is None:
        return line((f" {now.reason or ''}", "dim"))
    if first.value is None or first.interval is None:
        return line((f" {' '.join(now.electrodes)}", "dim"))
    values = [each.values.get(name, _MISSING).value for each in history[-width:]]
    moves = [None if value is None else value - first.value for value in values]
    least = 2 * (first.interval[1] - first.interval[0]) or 1.0  # so that chance looks small
    reach = max([least, *(abs(move) for move in moves if move)])
    shares = [None if move is None else 0.5 + move / reach / 2 for move in moves]
    return line(" ", (glyphs.columns(shares, width, 1)[0], "cyan"))
