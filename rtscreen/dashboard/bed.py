"""One session, drawn to fit 80 x 24."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.text import Text

from rtscreen.dashboard import glyphs
from rtscreen.dashboard.guidance import calibration_rows, prompt_rows
from rtscreen.dashboard.measures import measure_rows
from rtscreen.dashboard.row import heading, line
from rtscreen.dashboard.scores import blind_rows, current_window, model_rows
from rtscreen.events import Signal, Snapshot, Trend
from rtscreen.wording import DISCLAIMER, FIT_ADVICE, clock

FEWEST_TRACES = 8  # that are shown before the measures get a row each
TALL = 30  # rows, from which the person's own model gets more room than the others
KEYS = "m mark   p pause   n next phase   q end"
_STATES = {"live": "black on green", "no signal": "bold white on red", "ended": "reverse"}


def draw(
    snapshot: Snapshot,
    signal: Signal | None,
    width: int,
    height: int,
    *,
    trends: Sequence[Trend] = (),
    keys: bool = False,
    show_unvalidated: bool = False,
) -> RenderableType:
    """Draw a session. With `keys`, list the keys that the operator can press."""
    started, live = snapshot.started, snapshot.state == "live"
    signal = signal if live else None
    head = line(
        (f" {snapshot.state.upper()} ", _STATES[snapshot.state]),
        (f" {clock(snapshot.seconds)}  {started.participant or started.source}", "bold"),
        f"  {started.sfreq:g} Hz  ",
        (f"gaps {snapshot.gaps} ({snapshot.gap_seconds:.1f} s)", "yellow" if snapshot.gaps else ""),
        f"  battery {signal.battery:.0f}%" if signal and signal.battery is not None else "",
    )
    top: list[RenderableType] = [head, *prompt_rows(snapshot.prompt, width), heading("Signal")]
    room = width - len("Recording in ") - keys * (len(KEYS) + 3)
    folder = started.folder if len(started.folder) <= room else f"…{started.folder[1 - room :]}"
    foot = [
        line((_advice(snapshot, signal) or snapshot.notice or "", "yellow")),
        line(f"{KEYS}   " * keys, (f"Recording in {folder}", "dim")),
        line((DISCLAIMER, "dim")),
    ]
    room = height - len(top) - len(foot)
    if started.blind:
        results = blind_rows(snapshot) + calibration_rows(snapshot, width)
    else:
        results = calibration_rows(snapshot, width) + _models(
            snapshot, width, height, show_unvalidated
        )
        spare = room - len(results) - min(len(started.channels), FEWEST_TRACES) - 2
        measures = measure_rows(snapshot, trends, width, spare)
        results = measures * (len(measures) + len(results) < room) + results
    room -= len(results)
    rows = _traces(snapshot, signal, width, room) if signal else []
    return Group(*top, *(rows + [line("")] * room)[: max(0, room)], *results, *foot)


def _models(
    snapshot: Snapshot, width: int, height: int, show_unvalidated: bool
) -> list[RenderableType]:
    own = snapshot.started.calibrating if height >= TALL else None
    return [
        row
        for info in snapshot.started.models
        for row in model_rows(
            info,
            snapshot.models[info.name],
            width,
            current_window(snapshot, info.name),
            roomy=info.name == own or len(snapshot.started.models) == 1,
            show_unvalidated=show_unvalidated,
        )
    ]


def _used(snapshot: Snapshot) -> set[str]:
    started = snapshot.started
    return {name for model in started.models for name in model.electrodes} or set(started.channels)


def _advice(snapshot: Snapshot, signal: Signal | None) -> str | None:
    used, faults = _used(snapshot), signal.faults if signal else ()
    for name, fault in zip(snapshot.started.channels, faults, strict=False):
        if name in used and fault in FIT_ADVICE:
            return f"{name} {fault}: {FIT_ADVICE[fault]}."
    return None


def _traces(snapshot: Snapshot, signal: Signal, width: int, room: int) -> list[Text]:
    """Draw a row per electrode, the models' first. Those that do not fit share one row."""
    names, used = snapshot.started.channels, _used(snapshot)
    order = sorted(range(len(names)), key=lambda i: names[i] not in used)
    bands = _bands(signal, width)
    room -= len(bands)
    shown = len(names) if len(names) <= room else max(0, room - 1)
    rows = []
    for i in order[:shown]:
        fault, rms = signal.faults[i], signal.rms_uv[i]
        style = "bold red" if fault in FIT_ADVICE else "dim"
        rows.append(
            line(
                (f"{names[i][-6:]:<6} ", "bold" if names[i] in used else ""),
                (glyphs.trace(signal.traces[i], width - 30, max(2 * rms, 4.0)), "cyan"),
                f" {min(rms, 99999):5.0f} µV  ",
                (fault, style) if fault else ("good", "green"),
            )
        )
    if rest := order[shown:]:
        bad = [f"{names[i]} {signal.faults[i]}" for i in rest if signal.faults[i] in FIT_ADVICE]
        fine = ("checking", "dim") if signal.faults[rest[0]] else ("all good", "green")
        rows.append(line(f"{len(rest)} more: ", (", ".join(bad), "bold red") if bad else fine))
    return rows + bands


def _bands(signal: Signal, width: int) -> list[Text]:
    if not signal.bands:  # the session is blind, or there is no clean signal
        return []
    cell, shares = width // len(signal.bands), signal.bands.items()
    return [
        line(*(f"{band} {share:.0%}".ljust(cell) for band, share in shares)),
        line(*((glyphs.bar(share, cell - 2) + "  ", "blue") for _, share in shares)),
    ]
