import io

import pytest
from msgspec.structs import replace
from rich.console import Console

from rtscreen.dashboard.bed import draw
from rtscreen.dashboard.plain_text import lines
from rtscreen.dashboard.terminal import WardView
from rtscreen.dashboard.ward import Ward, plain_lines
from rtscreen.events import (
    Artefact,
    Mark,
    Measure,
    Measures,
    ModelInfo,
    Outcome,
    Prompt,
    Settled,
    Signal,
    Started,
    Summary,
    Trend,
    Window,
)
from rtscreen.session.outputs.snapshot import Status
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


def window(model, index, scores, caveat=None, phase=""):
    grounded = dict.fromkeys(scores, not caveat)
    caveats = dict.fromkeys(scores, caveat) if caveat else {}
    return Window(
        model, index, 2.0 * index, 2.0, True, None, scores, 1.25, {}, grounded, caveats, phase
    )


def scored(models, source="bed1", caveats=(None,) * 3):
    status = Status(Started(source, 256.0, CAP, tuple(models), "/a/long/folder" * 9))
    for model in models:
        for index, caveat in enumerate(caveats):
            status.fold(window(model.name, index, dict.fromkeys(model.targets, 0.87), caveat))
    return status


def text_of(view):
    console = Console(file=io.StringIO(), width=80, height=24)
    console.print(view)
    return console.file.getvalue()


def drawn(models, state="live", source="bed1", prompt=None, seconds=6):
    snapshot = scored(models, source).snapshot(state, seconds, prompt)
    return text_of(draw(snapshot, SIGNAL, 80, 24, keys=True))


def views(status, show_unvalidated=False):
    """The bed's screen, and its row in the ward."""
    ward = Ward()
    list(ward.update([status.snapshot("live", 6, None)]))
    view = WardView(ward, show_unvalidated)
    bed = text_of(view.draw(80, 24))
    view.press("escape")
    return bed, text_of(view.draw(80, 24))


def bars(text):
    return sum(map(text.count, "▁▂▃▄▅▆▇█"))


@pytest.mark.parametrize("model", [DEPRESSION, replace(EMOTION, simulated=False)])
def test_a_score_without_grounds_is_shown_only_on_request_and_marked(model):
    status = scored([model], caveats=["no set-up declared"] * 3)
    for text in views(status):
        assert "no set-up declared" in text
        assert not bars(text)
        assert not any(words in text for words in ("0.87", "┼", "more needed", "enough"))
    for text in views(status, show_unvalidated=True):
        assert all(words in text for words in ("0.87", "UNVALIDATED"))
        assert bars(text)
        assert "more needed" not in text


def test_no_verdict_is_promised_before_the_first_window_either():
    model = replace(DEPRESSION, caveats={"depression": "no set-up declared"})
    bed, row = views(scored([model], caveats=()))
    assert all("no set-up declared" in text for text in (bed, row))
    assert "more needed" not in bed


def test_history_keeps_only_the_scores_that_had_grounds():
    status = scored([DEPRESSION], caveats=["another condition"] * 2 + [None])
    _, row = views(status)
    assert ("0.87" in row, bars(row), "UNVALIDATED" in row) == (True, 1, False)
    assert all("UNVALIDATED" in text for text in views(status, show_unvalidated=True))
    status.fold(Settled("depression", [2], {"depression": [0.9]}, {"depression": [False]}))
    assert not bars(views(status)[1])


def test_an_outcome_without_grounds_takes_the_history_with_it():
    status = scored([DEPRESSION])
    outcome = Outcome(0.94, (0.92, 0.96), "unvalidated", "Why.", caveat="unlike the set-up")
    phases = {name: {"depression": outcome} for name in "ab"}
    status.fold(summary := Summary("bed1", "depression", 3, 3, phases["a"], phases=phases))
    for text in (*views(status), "".join(lines(summary))):
        assert ("0.9" in text, bars(text), "unlike the set-up" in text) == (False, 0, True)
    assert "".join(lines(summary, True)).count("UNVALIDATED score 0.94") == 3


def test_plain_lines_give_the_reason_for_no_score_only_when_it_changes():
    reasons = ["no set-up declared"] * 2 + ["another headset"] * 2
    events = [window("depression", 1, {"depression": 0.87}, reason) for reason in reasons]
    assert [text.split(" s  ")[1] for text in plain_lines(events)] == [
        "depression not shown (no set-up declared)",
        "depression usable",
        "depression not shown (another headset)",
        "depression usable",
    ]
    assert all("0.87 UNVALIDATED" in text for text in plain_lines(events, True))


def test_plain_lines_withhold_a_score_unless_its_window_says_that_it_has_grounds():
    event = window("depression", 1, {"depression": 0.87}, "no set-up declared")
    assert "not shown (no set-up declared)" in next(plain_lines([event]))
    assert "0.87 UNVALIDATED" in next(plain_lines([event], True))
    assert "0.87" not in lines(replace(event, grounded={}, caveats={}))[0]


def test_clean_seconds_are_those_of_the_current_phase():
    status = scored([DEPRESSION], caveats=())
    for index, phase in enumerate([None, "a", "a", None, "b", None, "b", "b"]):
        status.fold(window("depression", index, {"depression": 0.5}, phase=phase))
    assert status.snapshot("live", 16, None).models["depression"].clean_seconds == 6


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
        return lines(window(model, 1, scores))[0].split()[2:]

    assert line("depression", {"depression": 0.5}) == ["depression", "0.50"]
    assert line("ward3", {"depression": 0.5}) == ["ward3", "depression", "0.50"]


def trend(peak, start=6.0):
    def values(peak):
        return {
            "alpha_peak_hz": Measure(peak, (peak - 0.2, peak + 0.2), ("O1", "O2")),
            "theta_beta": Measure(1.5, (1.2, 1.8), ("Fz",)),
            "alpha_asymmetry": Measure(None, reason="needs F3 and F4"),
        }

    return Trend(start, 123.0, values(peak), values(10.0))


@pytest.mark.parametrize("models", [[], [DEPRESSION], [EMOTION]])
@pytest.mark.parametrize(("peak", "arrow"), [(9.1, "↓"), (9.9, "≈"), (10.5, "↑")])
def test_measures_stand_against_the_first_minute_beside_any_score(models, peak, arrow):
    status = scored(models)
    status.fold(trend(peak))
    prompt = Prompt("rest", "Close your eyes.", 61, False)
    text = text_of(draw(status.snapshot("live", 6, prompt), SIGNAL, 80, 24))
    assert len(text.splitlines()) == 24
    assert all(words in text for words in (f"{peak} Hz {arrow} 10.0", "1.50 ≈ 1.50", "Fp1"))
    assert ("0.87" in text, "needs F3 and F4" in text) == (bool(models), not models)
    for stale in (("no signal", 6), ("live", 60)):
        assert f"{peak} Hz" not in text_of(draw(status.snapshot(*stale, None), SIGNAL, 80, 24))


def test_a_bed_without_a_score_shows_a_measure_and_its_course():
    ward, status = Ward(), scored([])
    for start, peak in enumerate([10.0, 9.5, 9.5, 9.0]):
        status.fold(trend(peak, start))
        list(ward.update([replace(status.snapshot("live", start, None))] * 2))
    view = WardView(ward)
    assert "▄▂▂▁" in text_of(view.draw(80, 24))
    view.press("escape")
    assert all(words in text_of(view.draw(80, 24)) for words in ("123 s", "peak 9.0Hz↓"))


def test_plain_lines_give_the_measures_at_the_end_and_nothing_meanwhile():
    assert lines(trend(9.1)) == lines(Artefact(1, 0.4, "blink", ("Fp1",))) == []
    text = "\n".join(lines(Measures("rest", 80, trend(9.1).values)))
    assert all(words in text for words in ("rest", "9.1 Hz (8.9 to 9.3) at O1 O2", "needs F3"))
