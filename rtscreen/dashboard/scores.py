"""The models' part of a bed's dashboard."""

from rich.console import RenderableType
from rich.text import Text

from rtscreen.dashboard import glyphs
from rtscreen.dashboard.plain_text import fault_text, outcome_text
from rtscreen.dashboard.readout import Readout, readout
from rtscreen.dashboard.row import heading, line
from rtscreen.events import ModelInfo, ModelStatus, Snapshot, Window
from rtscreen.verdicts.display import UNVALIDATED
from rtscreen.wording import SIMULATED

LABEL = 18  # columns
LATE = 2.0  # seconds by which a window may be overdue
TRAIL = 8  # windows


def current_window(snapshot: Snapshot, model: str) -> Window | None:
    """Return the model's latest window, or None if the signal or the model has stopped."""
    latest = snapshot.models[model].latest
    if snapshot.state != "live" or latest is None:
        return None
    return latest if snapshot.seconds <= latest.start + 2 * latest.seconds + LATE else None


def model_rows(
    info: ModelInfo,
    status: ModelStatus,
    width: int,
    latest: Window | None,
    *,
    roomy: bool,
    show_unvalidated: bool,
) -> list[RenderableType]:
    title = f"{info.name}, on {info.engine}" + (f", {SIMULATED}" if info.simulated else "")
    readouts = {t: readout(info, status, t, latest, show_unvalidated) for t in info.targets}
    shown = {t: r for t, r in readouts.items() if show_unvalidated or not r.caveat}
    if len(shown) == 2 and list(info.targets.values()) == ["state", "state"]:
        rows = _plane(shown, width, 7 if roomy else 3)
    else:
        height = 4 if roomy and len(info.targets) == 1 else 1
        rows = [row for t, r in shown.items() for row in _course(t, r, width, height)]
    caveats = _caveats(readouts, show_unvalidated)
    if status.summary:
        outcomes = status.summary.targets.items()
        texts = (f"{name}: {outcome_text(o, show_unvalidated)}" for name, o in outcomes)
        last = line(("; ".join(texts), "bold"))
    else:
        possible = any(info.targets[t] == "trait" and not r.caveat for t, r in readouts.items())
        last = _progress(info, status, latest, verdict_possible=possible)
    return [heading(title), *caveats, *rows, last]


def blind_rows(snapshot: Snapshot) -> list[RenderableType]:
    """Draw how much clean signal there is, in place of all results."""
    rows: list[RenderableType] = [heading("Blind: results are recorded, and not shown")]
    for info in snapshot.started.models:
        status, latest = snapshot.models[info.name], current_window(snapshot, info.name)
        possible = any(k == "trait" and t not in info.caveats for t, k in info.targets.items())
        progress = _progress(info, status, latest, verdict_possible=possible)
        rows.append(line(f"{info.name}: ").append_text(progress))
    if snapshot.trend and not snapshot.started.models:
        rows.append(line(f"clean {snapshot.trend.clean_seconds:.0f} s"))
    return rows


def _caveats(readouts: dict[str, Readout], show_unvalidated: bool) -> list[Text]:
    """Draw a row for each caveat, with the targets that it applies to."""
    targets: dict[str, list[str]] = {}
    for target, shown in readouts.items():
        if shown.caveat or shown.unvalidated:
            reason = shown.caveat or "some earlier scores had no grounds"
            targets.setdefault(reason, []).append(target)
    label = (f" {UNVALIDATED} ", "black on yellow") if show_unvalidated else ("No score", "bold")
    return [
        line(label, f"{' ' if show_unvalidated else ' for '}{', '.join(names)}: {reason}")
        for reason, names in targets.items()
    ]


def _course(target: str, shown: Readout, width: int, height: int) -> list[Text]:
    rows = glyphs.columns(shown.history, width - LABEL - 3, height)
    axis = {0: "1┤", height - 1: "0┤"} if height > 1 else {}
    now = " -- " if shown.now is None else f"{shown.now:.2f}"
    return [
        line(
            " " * LABEL if row else (f"{target[:11]:<11} {now}".ljust(LABEL), "bold"),
            (axis.get(row, " │"), "dim"),
            (cells, "magenta"),
        )
        for row, cells in enumerate(rows)
    ]


def _plane(readouts: dict[str, Readout], width: int, height: int) -> list[Text]:
    """Plot two states against each other: the first upwards, the second to the right."""
    (up, ups), (right, rights) = readouts.items()
    pairs = zip(rights.history[-TRAIL:], ups.history[-TRAIL:], strict=True)
    trail = [(x, y) for x, y in pairs if x is not None and y is not None]
    plane = glyphs.plane(trail, 21, height, current=ups.now is not None)
    beside = {
        row: line(f" {arrow} ").append_text(_course(target, readouts[target], width - 24, 1)[0])
        for row, arrow, target in ((0, "↑", up), (height // 2, "→", right))
    }
    return [
        line((cells, "magenta")).append_text(beside.get(row, Text()))
        for row, cells in enumerate(plane)
    ]


def _progress(
    info: ModelInfo, status: ModelStatus, latest: Window | None, *, verdict_possible: bool
) -> Text:
    """Draw the clean time and, if a verdict is possible, how much more it needs."""
    clean, needed = status.clean_seconds, info.needed_seconds
    row = line(f"clean {clean:.0f} s")
    if verdict_possible and clean < needed:
        row.append(f", {needed - clean:.0f} s more needed", "yellow")
    elif verdict_possible:
        row.append(", enough", "green")
    if info.context > 1:
        row.append(f"   context {'●' * status.context}{'○' * (info.context - status.context)}")
    if latest and latest.usable:
        row.append(f"   latency {latest.latency_ms or 0:.1f} ms")
    elif latest:
        row.append_text(line((f"   {fault_text(latest)}", "yellow")))
    return row
