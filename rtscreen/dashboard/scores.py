"""One model's part of a bed's dashboard."""

from rich.console import RenderableType
from rich.text import Text

from rtscreen.dashboard import glyphs
from rtscreen.dashboard.lines import fault_text, outcome_text
from rtscreen.dashboard.row import heading, line
from rtscreen.events import ModelInfo, ModelStatus, Snapshot, Window
from rtscreen.wording import SIMULATED

LABEL = 18  # columns
LATE = 2.0  # seconds by which a window may be overdue
TRAIL = 8  # windows


def current_window(snapshot: Snapshot, model: str) -> Window | None:
    """The model's latest, unless it is stale: the signal has stopped, or the model has."""
    latest = snapshot.models[model].latest
    if snapshot.state != "live" or latest is None:
        return None
    return latest if snapshot.seconds <= latest.start + 2 * latest.seconds + LATE else None


def model_rows(
    info: ModelInfo, status: ModelStatus, width: int, latest: Window | None, *, roomy: bool
) -> list[RenderableType]:
    title = f"{info.name}, on {info.engine}" + (f", {SIMULATED}" if info.simulated else "")
    if list(info.targets.values()) == ["state", "state"]:
        rows = _plane(status, latest, width, 7 if roomy else 3)
    else:
        height = 4 if roomy and len(info.targets) == 1 else 1
        rows = [row for t in info.targets for row in _course(t, status, latest, width, height)]
    return [heading(title), *rows, _progress(info, status, latest)]


def _label(target: str, latest: Window | None) -> tuple[str, str]:
    now = f"{latest.scores[target]:.2f}" if latest and latest.usable else " -- "
    return f"{target[:11]:<11} {now}".ljust(LABEL), "bold"


def _course(
    target: str, status: ModelStatus, latest: Window | None, width: int, height: int
) -> list[Text]:
    rows = glyphs.columns(status.history[target], width - LABEL - 3, height)
    axis = {0: "1┤", height - 1: "0┤"} if height > 1 else {}
    return [
        line(
            " " * LABEL if row else _label(target, latest),
            (axis.get(row, " │"), "dim"),
            (cells, "magenta"),
        )
        for row, cells in enumerate(rows)
    ]


def _plane(status: ModelStatus, latest: Window | None, width: int, height: int) -> list[Text]:
    """Two states against each other: the first upwards, the second rightwards."""
    (up, ups), (right, rights) = status.history.items()
    pairs = zip(rights[-TRAIL:], ups[-TRAIL:], strict=True)
    trail = [(x, y) for x, y in pairs if x is not None and y is not None]
    plane = glyphs.plane(trail, 21, height, current=bool(latest and latest.usable))
    beside = {
        row: line(f" {arrow} ").append_text(_course(target, status, latest, width - 24, 1)[0])
        for row, arrow, target in ((0, "↑", up), (height // 2, "→", right))
    }
    return [
        line((cells, "magenta")).append_text(beside.get(row, Text()))
        for row, cells in enumerate(plane)
    ]


def _progress(info: ModelInfo, status: ModelStatus, latest: Window | None) -> Text:
    if status.summary:
        outcomes = status.summary.targets.items()
        return line(("; ".join(f"{name}: {outcome_text(o)}" for name, o in outcomes), "bold"))
    clean, needed = status.clean_seconds, info.needed_seconds
    row = line(f"clean {clean:.0f} s")
    if "trait" in info.targets.values():
        still = (
            (f", {needed - clean:.0f} s more needed", "yellow")
            if clean < needed
            else (", enough", "green")
        )
        row.append_text(line(still))
    if info.context > 1:
        row.append(f"   context {'●' * status.context}{'○' * (info.context - status.context)}")
    if latest and latest.usable:
        row.append(f"   latency {latest.latency_ms or 0:.1f} ms")
    elif latest:
        row.append_text(line((f"   {fault_text(latest)}", "yellow")))
    return row
