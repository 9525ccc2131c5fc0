"""One session, drawn to fit 80 x 24."""

from rich.console import Group, RenderableType
from rich.rule import Rule
from rich.text import Text

from rtscreen.dashboard import glyphs
from rtscreen.dashboard.lines import DISCLAIMER, SIMULATED, fault_text, outcome_text
from rtscreen.events import ModelInfo, ModelStatus, Signal, Snapshot
from rtscreen.text import printable

_STATES = {"live": "black on green", "no signal": "bold white on red", "ended": "reverse"}
_ADVICE = {"amplitude": "too large"}


def line(*parts: str | tuple[str, str]) -> Text:
    """One row. Whatever the parts hold, it stays text."""
    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    safe = ((printable(text), style) for text, style in pairs)
    return Text.assemble(*safe, no_wrap=True, overflow="ellipsis")


def draw(snapshot: Snapshot, signal: Signal | None, width: int, height: int) -> RenderableType:
    started, live = snapshot.started, snapshot.state == "live"
    minutes, seconds = divmod(int(snapshot.seconds), 60)
    head = line(
        (f" {snapshot.state.upper()} ", _STATES[snapshot.state]),
        (f" {minutes:02}:{seconds:02}  {started.participant or started.source}", "bold"),
        f"  {started.sfreq:g} Hz  ",
        (f"gaps {snapshot.gaps} ({snapshot.gap_seconds:.1f} s)", "yellow" if snapshot.gaps else ""),
        f"  battery {signal.battery:.0f}%" if signal and signal.battery is not None else "",
    )
    foot = [
        line((snapshot.notice or "", "yellow")),
        line((f"Recording in …{started.folder[-(width - 14) :]}", "dim"))
        if len(started.folder) > width - 13
        else line((f"Recording in {started.folder}", "dim")),
        line((DISCLAIMER, "dim")),
    ]
    targets = sum(len(model.targets) for model in started.models)
    curve = 4 if targets == 1 else 1
    models = [
        row
        for info in started.models
        for row in _model(info, snapshot.models[info.name], width, curve, live=live)
    ]
    room = height - 2 - len(foot) - len(models)
    rows = _signal(snapshot, signal if live else None, width, room)
    return Group(head, _rule("Signal, last 2 s"), *rows, *models, *foot)


def _rule(title: str) -> Rule:
    return Rule(line((title, "bold")), align="left", style="dim")


def _signal(snapshot: Snapshot, signal: Signal | None, width: int, room: int) -> list[Text]:
    """Traces of the models' electrodes first, then of the faulty ones; the rest by name."""
    if signal is None:
        return [line("")] * max(1, room)
    names = snapshot.started.channels
    used = {name for model in snapshot.started.models for name in model.electrodes}
    order = sorted(range(len(names)), key=lambda i: names[i] not in used)
    shown = len(names) if len(names) <= room - 2 else max(0, room - 3)
    rows = []
    for i in order[:shown]:
        fault, rms = signal.faults[i], signal.rms_uv[i] or 0.0
        rows.append(
            line(
                (f"{names[i][:6]:<6} ", "bold" if names[i] in used else ""),
                (glyphs.trace(signal.traces[i], width - 28, max(2 * rms, 4.0)), "cyan"),
                f" {min(rms, 99999):5.0f} µV  ",
                (_ADVICE.get(fault, fault), "bold red") if fault else ("good", "green"),
            )
        )
    if rest := order[shown:]:
        bad = [f"{names[i]} {_ADVICE.get(f, f)}" for i in rest if (f := signal.faults[i])]
        state = (", ".join(bad), "bold red") if bad else ("all good", "green")
        rows.append(line(f"{len(rest)} more: ", state))
    cell = width // len(signal.bands)
    shares = signal.bands.items()
    rows.append(line(*(f"{f'{band} {share:.0%}':<{cell}}" for band, share in shares)))
    rows.append(line(*((glyphs.bar(share, cell - 2) + "  ", "blue") for _, share in shares)))
    return rows + [line("")] * (room - len(rows))


def _model(
    info: ModelInfo, status: ModelStatus, width: int, curve: int, *, live: bool
) -> list[RenderableType]:
    title = f"{info.name}, on {info.engine}" + (f", {SIMULATED}" if info.simulated else "")
    rows: list[RenderableType] = [_rule(title)]
    latest = status.latest if live else None  # no stale score is shown as a live one
    for target, history in status.history.items():
        now = f"{latest.scores[target]:.2f}" if latest and latest.usable else " -- "
        known = [score for score in history if score is not None]
        labels = [(f"{target[:11]:<11} {now}", "bold"), ("", ""), ("", ""), ("", "")]
        labels[1] = (f"{'recent mean':<11} {sum(known) / len(known):.2f}" if known else "", "")
        for row, cells in enumerate(glyphs.columns(history, width - 21, curve)):
            axis = {0: "1┤", curve - 1: "0┤"}.get(row, " │") if curve > 1 else " │"
            text, style = labels[row]
            rows.append(line((f"{text:<18}", style), (axis, "dim"), (cells, "magenta")))
    if status.summary:
        outcomes = status.summary.targets.items()
        return [*rows, line(("; ".join(f"{n}: {outcome_text(o)}" for n, o in outcomes), "bold"))]
    needed = info.needed_seconds
    filling = "●" * status.context + "○" * (info.context - status.context)
    rows.append(
        line(
            "clean ",
            (glyphs.bar(status.clean_seconds / (needed or 1), 10), "green"),
            f" {status.clean_seconds:.0f} of {needed:.0f} s",
            f"  context {filling}" if info.context > 1 else "",
            (f"  {fault_text(latest)}", "yellow")
            if latest and not latest.usable
            else f"  latency {latest.latency_ms or 0:.1f} ms"
            if latest
            else "",
        )
    )
    return rows
