import io

import pytest
from msgspec.structs import replace
from rich.console import Console

from rtscreen.dashboard.bed import draw
from rtscreen.dashboard.lines import lines
from rtscreen.events import Mark, ModelInfo, Prompt, Settled, Signal, Started, Window
from rtscreen.session.status import Status
from tests.support.signals import CAP, FRONTAL

DEPRESSION = ModelInfo("depression", "onnxruntime", FRONTAL, {"depression": "trait"}, 8, 60, False)
EMOTION = ModelInfo(
    "emotion", "onnxruntime", CAP, {"arousal": "state", "valence": "state"}, 1, 60, True
)
SIGNAL = Signal(
    traces=[[0.0, 9.0] * 64] * 19,
    rms_uv=[7.0] * 19,
    faults=[None, "mains", *[None] * 16, "flat"],
    bands={"delta": 0.25, "alpha": 0.75},
)


def drawn(models, state="live", source="bed1", prompt=None, seconds=6):
    status = Status(Started(source, 256.0, CAP, tuple(models), "/a/long/folder" * 9))
    for model in models:
        for index in range(3):
            scores = dict.fromkeys(model.targets, 0.87)
            status.fold(Window(model.name, index, 2.0 * index, 2.0, True, None, scores, 1.25, {}))
    console = Console(file=io.StringIO(), width=80, height=24)
    console.print(draw(status.snapshot(state, seconds, prompt), SIGNAL, 80, 24, keys=True))
    return console.file.getvalue()


def test_a_nurse_finds_everything():
    text = drawn([DEPRESSION], prompt=Prompt("rest", "Close your eyes.", 61, False))
    for words in ("LIVE", "0:06", "gaps 0", "rest, 1:01 left", "alpha 75%", "depression  0.87"):
        assert words in text
    for words in ("54 s more needed", "●●●○○○○○", "latency 1.2", "Fp2 mains: reseat", "O2 flat"):
        assert words in text


@pytest.mark.parametrize(
    "more", [[], [EMOTION], [EMOTION, *(replace(DEPRESSION, name=n) for n in "ab")]]
)
def test_it_fills_80_by_24(more):
    rows = drawn([DEPRESSION, *more]).splitlines()
    assert len(rows) == 24
    assert "not a medical device" in rows[-1]


def test_two_states_are_shown_on_their_plane_and_simulation_is_said():
    text = drawn([EMOTION])
    assert all(words in text for words in ("┼", "●", "↑ arousal", "→ valence", "SIMULATED"))


def test_without_signal_no_score_is_shown_as_live():
    text = drawn([DEPRESSION], "no signal")
    assert "NO SIGNAL" in text
    assert "0.87" not in text
    assert "0.87" not in drawn([DEPRESSION], seconds=30), "nor that of a model that has stopped"


def test_settled_scores_replace_provisional_ones():
    status = Status(Started("bed1", 256.0, FRONTAL, (DEPRESSION,), ""))
    status.fold(Window("depression", 0, 0.0, 2.0, True, None, {"depression": 0.1}, 1.0, {}))
    status.fold(Settled("depression", [0], {"depression": [0.9]}))
    model = status.snapshot("live", 2, None).models["depression"]
    assert (model.history, model.context) == ({"depression": [0.9]}, 0)


def test_other_peoples_text_stays_text():
    hostile = "[red]x\x1b[2J"
    assert "[red]x\ufffd[2J" in drawn([DEPRESSION], source=hostile)
    assert "\x1b" not in lines(Mark(0, hostile))[0]


def test_a_plain_line_says_whose_score_it_is():
    def line(model, scores):
        return lines(Window(model, 1, 2.0, 2.0, True, None, scores, None, {}))[0].split()[2:]

    assert line("depression", {"depression": 0.5}) == ["depression", "0.50"]
    assert line("ward3", {"depression": 0.5}) == ["ward3", "depression", "0.50"]
