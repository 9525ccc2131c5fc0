"""Many beds, one to a row, drawn to fit 80 x 24."""

from collections import Counter
from collections.abc import Sequence

from rich.cells import set_cell_size
from rich.text import Text

from rtscreen.dashboard import glyphs
from rtscreen.dashboard.measures import current_trend, direction
from rtscreen.dashboard.plain_text import fault_text
from rtscreen.dashboard.readout import readout
from rtscreen.dashboard.row import line
from rtscreen.dashboard.scores import current_window
from rtscreen.dashboard.ward import SILENT, Bed
from rtscreen.escaping import printable
from rtscreen.events import Measure
from rtscreen.verdicts.display import UNVALIDATED
from rtscreen.wording import DISCLAIMER, clock, measure_text

ALARM = "bold white on red"
_STATES = {"live": "green", "no signal": ALARM, SILENT: ALARM, "ended": "dim"}
_BRIEF = {"alpha_peak_hz": "peak", "theta_beta": "θ/β"}  # the first with a value is shown
_FIXED = 46  # the columns but for the bed's name and the remark


def draw_table(
    beds: Sequence[Bed],
    chosen: int,
    notice: str | None,
    width: int,
    height: int,
    show_unvalidated: bool,
) -> list[Text]:
    """Draw the page of the table that holds the chosen bed."""
    room = max(1, height - 4)
    first = chosen // room * room
    page = beds[first : first + room]
    name_width = min(max([3, *(Text(bed.name).cell_len for bed in beds)]), (width - _FIXED) // 2)
    counts = Counter(bed.state for bed in beds)
    head = line(
        (f"{len(beds)} bed{'s' * (len(beds) != 1)}", "bold"),
        *(f"  {count} {state}" for state, count in sorted(counts.items())),
        (f"  (showing {first + 1} to {first + len(page)})" if len(beds) > room else "", "dim"),
    )
    titles = (
        f"  {'Bed':<{name_width}} {'State':<9} {'Time':>7} {'Clean':>6} {'Score':>5} {'Recent':<12}"
    )
    rows = [
        _row(bed, name_width, first + i == chosen, show_unvalidated) for i, bed in enumerate(page)
    ] or [line("  No session is running yet. Each appears here when it starts.")]
    rows += [line("")] * (room - len(rows))
    alert = alarms(beds) or line((notice, "yellow") if notice else (DISCLAIMER, "dim"))
    return [head, line((titles, "bold")), *rows, alert]


def alarms(beds: Sequence[Bed]) -> Text | None:
    """Name in one row all the beds that need attention, even those on another page."""
    names = [f"{bed.name} {bed.state}" for bed in beds if bed.alarming]
    return line((f" {len(names)} to check: {', '.join(names)} ", ALARM)) if names else None


def _result(bed: Bed, show_unvalidated: bool) -> tuple[str, str, str, tuple[str, str]]:
    """Return the clean time, score, history and a remark for the first model's first target."""
    snapshot, live = bed.snapshot, bed.state == "live"
    prompt, phase = snapshot.prompt, ""
    if live and prompt:
        phase = "paused" if prompt.paused else prompt.phase
    if snapshot.calibrated and not snapshot.calibrated.passed and phase != "paused":
        phase = "calibration failed"
    elif snapshot.started.calibrating and not snapshot.calibrated and phase:
        phase = f"calibrating: {phase}"
    if not snapshot.started.models:
        clean = f"{snapshot.trend.clean_seconds:.0f} s" if snapshot.trend else ""
        if snapshot.started.blind:
            return clean, "", "blind", (phase, "dim")
        return clean, "", _measure(bed), (phase or "measures only", "dim")
    info = snapshot.started.models[0]
    status, target = snapshot.models[info.name], next(iter(info.targets))
    latest = current_window(snapshot, info.name) if live else None
    if snapshot.started.blind:
        fault = latest and not latest.usable and (fault_text(latest), "yellow")
        return f"{status.clean_seconds:.0f} s", "", "blind", fault or (phase, "dim")
    shown = readout(info, status, target, latest, show_unvalidated)
    remark, style = shown.caveat or phase or target, "dim"
    if status.summary:
        remark, style = shown.caveat or status.summary.targets[target].verdict or target, "bold"
    elif (latest and not latest.usable) or (live and status.latest and not latest):
        remark, style = fault_text(latest) if latest else "no recent window", "yellow"
    elif phase == "paused" or (phase and latest and latest.phase is None):  # or in a break
        remark = phase
    withheld = shown.caveat and not show_unvalidated
    return (
        f"{status.clean_seconds:.0f} s",
        "--" if shown.now is None else f"{shown.now:.2f}",
        (_measure(bed) or "not shown") if withheld else glyphs.columns(shown.history, 12, 1)[0],
        (f"{UNVALIDATED} " * shown.unvalidated + "SIMULATED " * info.simulated + remark, style),
    )


def _measure(bed: Bed) -> str:
    """Name one live measure and its trend, for a bed that shows no score."""
    trend = current_trend(bed.shown())
    for name, label in _BRIEF.items():
        if trend and (now := trend.values.get(name)) and now.value is not None:
            arrow = direction(now, trend.first_minute.get(name, Measure(None)))
            return f"{label} {measure_text(name, now.value).replace(' ', '')}{arrow}"
    return ""


def _row(bed: Bed, name_width: int, chosen: bool, show_unvalidated: bool) -> Text:
    clean, score, recent, remark = _result(bed, show_unvalidated)
    name = printable(bed.name)
    if Text(name).cell_len > name_width:  # names differ at their ends: a number, a participant
        name = "…" + name[1 - name_width :]
    return line(
        "> " if chosen else "  ",
        (set_cell_size(name, name_width), "reverse" if chosen else ""),
        " ",
        (f"{bed.state.upper() if bed.alarming else bed.state:<9}", _STATES.get(bed.state, "cyan")),
        f" {clock(bed.snapshot.seconds):>7} {clean:>6} {score:>5} ",
        (f"{recent:<12} ", "magenta" if bed.state == "live" else "dim"),
        remark,
    )
