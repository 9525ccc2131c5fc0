"""Many beds, one to a row, drawn to fit 80 x 24."""

from collections import Counter
from collections.abc import Sequence

from rich.cells import set_cell_size
from rich.text import Text

from rtscreen.dashboard import glyphs
from rtscreen.dashboard.lines import fault_text
from rtscreen.dashboard.row import line
from rtscreen.dashboard.ward import SILENT, Bed
from rtscreen.text import printable
from rtscreen.wording import DISCLAIMER

ALARM = "bold white on red"
_STATES = {"live": "green", "no signal": ALARM, SILENT: ALARM, "ended": "dim"}
_FIXED = 46  # the columns but for the bed's name and the remark


def draw_table(
    beds: Sequence[Bed], chosen: int, notice: str | None, width: int, height: int
) -> list[Text]:
    """The page of rows that holds the chosen bed."""
    room = max(1, height - 4)
    first = chosen // room * room
    page = beds[first : first + room]
    named = min(max([3, *(Text(bed.name).cell_len for bed in beds)]), (width - _FIXED) // 2)
    counts = Counter(bed.state for bed in beds)
    head = line(
        (f"{len(beds)} bed{'s' * (len(beds) != 1)}", "bold"),
        *(f"  {count} {state}" for state, count in sorted(counts.items())),
        (f"  (showing {first + 1} to {first + len(page)})" if len(beds) > room else "", "dim"),
    )
    titles = f"  {'Bed':<{named}} {'State':<9} {'Time':>7} {'Clean':>6} {'Score':>5} {'Recent':<12}"
    rows = [_row(bed, named, first + i == chosen) for i, bed in enumerate(page)] or [
        line("  No session is running yet. Each appears here when it starts.")
    ]
    rows += [line("")] * (room - len(rows))
    alert = alarms(beds) or line((notice, "yellow") if notice else (DISCLAIMER, "dim"))
    return [head, line((titles, "bold")), *rows, alert]


def alarms(beds: Sequence[Bed]) -> Text | None:
    """One row for all that need attention, whether or not they are in view."""
    found = [f"{bed.name} {bed.state}" for bed in beds if bed.alarming]
    return line((f" {len(found)} to check: {', '.join(found)} ", ALARM)) if found else None


def _row(bed: Bed, named: int, chosen: bool) -> Text:
    """Of several models and targets, the first."""
    snapshot = bed.snapshot
    minutes, seconds = divmod(int(snapshot.seconds), 60)
    clock = f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    clean, score, recent, remark = "", "", "", ("recording only", "dim")
    for info in snapshot.started.models[:1]:
        status, target = snapshot.models[info.name], next(iter(info.targets))
        latest = status.latest if bed.state == "live" else None  # no stale score passes for live
        clean, remark = f"{status.clean_seconds:.0f} s", (target, "dim")
        score = f"{latest.scores[target]:.2f}" if latest and target in latest.scores else "--"
        (recent,) = glyphs.columns(status.history[target], 12, 1)
        if latest and not latest.usable:
            remark = (fault_text(latest), "yellow")
        if status.summary:
            outcome = status.summary.targets[target]
            score = "--" if outcome.score is None else f"{outcome.score:.2f}"
            remark = (outcome.verdict or target, "bold")
        if info.simulated:
            remark = (f"SIMULATED {remark[0]}", remark[1])
    name = printable(bed.name)
    if Text(name).cell_len > named:  # names differ at their ends: a number, a participant
        name = "…" + name[1 - named :]
    return line(
        "> " if chosen else "  ",
        (set_cell_size(name, named), "reverse" if chosen else ""),
        " ",
        (f"{bed.state.upper() if bed.alarming else bed.state:<9}", _STATES.get(bed.state, "cyan")),
        f" {clock:>7} {clean:>6} {score:>5} ",
        (f"{recent:<12} ", "magenta" if bed.state == "live" else "dim"),
        remark,
    )
