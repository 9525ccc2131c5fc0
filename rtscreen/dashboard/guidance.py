"""The rows that guide the operator: the prompt, a rating, and how a calibration went."""

from textwrap import wrap

from rich.console import RenderableType
from rich.text import Text

from rtscreen.dashboard.plain_text import calibration_title, question_text
from rtscreen.dashboard.row import heading, line
from rtscreen.events import Prompt, Snapshot
from rtscreen.wording import clock

MOST_ROWS = 4  # of one text


def prompt_rows(prompt: Prompt | None, width: int) -> list[Text]:
    if prompt and prompt.paused:
        label = " PAUSED ", "black on yellow"
        return [line(label, " Still recording; nothing counts meanwhile.")]
    if not prompt or (prompt.seconds_left is None and not prompt.text):
        return []
    left = "" if prompt.seconds_left is None else f", {clock(prompt.seconds_left)} left"
    title = f" {prompt.phase}{left} "
    first, *more = _wrapped(prompt.text, width, " " * (len(title) + 1)) or [""]
    rows = [line((title, "bold reverse"), f" {first.lstrip()}"), *map(line, more)]
    if (question := prompt.question) and question.answer is None:
        rows.append(line((f" {question_text(question)} ", "black on yellow"), " Press its key."))
    elif question:
        answer = f" {question.name}: {question.answer} ", "black on green"
        rows.append(line(answer, " Another key corrects it."))
    return rows


def calibration_rows(snapshot: Snapshot, width: int) -> list[RenderableType]:
    target, result, prompt = snapshot.started.calibrating, snapshot.calibrated, snapshot.prompt
    if not target:
        return []
    if not result:
        fitting = prompt and prompt.phase and prompt.seconds_left is None
        text = "Fitting and testing…" if fitting else "Its score follows the last block."
        return [heading(f"Calibrating {target}"), line((text, "dim"))]
    if not result.passed:
        rows = (line((text, "yellow")) for text in _wrapped(result.message, width))
        return [heading(calibration_title(result)), *rows]
    tested = "" if result.auc is None else f", AUC {result.auc:.2f} on unseen blocks"
    ends = "0 is {}, 1 is {}.".format(*result.conditions)
    return [line((f"Calibration passed{tested}. ", "bold green"), ends)]


def _wrapped(text: str, width: int, indent: str = "") -> list[str]:
    return wrap(text, max(width, 10), initial_indent=indent, max_lines=MOST_ROWS, placeholder="…")
