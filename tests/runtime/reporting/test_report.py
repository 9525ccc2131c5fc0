import html.parser
import shutil

import pytest
import pyxdf

import rtscreen
from rtscreen.bundle.archive import SHIPPED
from rtscreen.events import Summary
from rtscreen.files import open_recording
from rtscreen.files.xdf.index import index
from rtscreen.verdicts.predictive_values import predictive_values
from tests.support.processes import cli, events_of
from tests.support.signals import eeg, write_edf


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += f" {data}"


def session(file, out, **options):
    with rtscreen.run(file=file, out=out, speed=200, **options) as running:
        return list(running)[-1]


def test_the_report_has_the_verdict_and_its_grounds(data, model, tmp_path):
    file = data / "mumtaz2016" / "MDD S1 EC.edf"
    outcome = session(file, tmp_path, model=model, setup="mumtaz2016", prevalence=0.15).targets[
        "depression"
    ]
    page = Page(tmp_path / "report.html")
    ppv, _ = predictive_values(outcome.calibration, 0.15)
    for words in (
        "Depression: positive",
        outcome.why,
        f"15% {ppv.value:.0%} (at least {ppv.at_least:.0%})",
        "confounded",
        "not a diagnosis",
    ):
        assert words in page.text
    assert "score over time" in page.text
    assert " 2% " in Page(rtscreen.report(tmp_path, prevalence=0.02)).text


def test_other_peoples_text_stays_text(model, tmp_path):
    hostile = "<img src=x onerror=alert(1)>"
    file = write_edf(tmp_path / "a.edf", eeg(10), annotations=[(3, hostile)])
    session(file, tmp_path / "s", model=model, setup=hostile)
    page = Page(tmp_path / "s" / "report.html")
    assert "img" not in page.tags
    assert page.text.count(hostile) >= 3


def test_a_session_without_a_model_has_a_report_too(edf, tmp_path):
    session(edf, tmp_path, model="none", duration=10)
    assert "No screening model" in Page(tmp_path / "report.html").text


def test_an_interrupted_session_is_finished_only_by_its_own_model(edf, tmp_path):
    bundle = shutil.copy(SHIPPED / "depression.rtmodel", tmp_path / "m.rtmodel")
    session(edf, tmp_path / "s", model=bundle, duration=20)
    log = tmp_path / "s" / "events.jsonl"
    lines = log.read_text().splitlines(keepends=True)
    log.write_text(
        "".join(lines[:-3]).replace('"scores":{"depression":0', '"scores":{"depression":1')
    )
    with pytest.raises(rtscreen.UserError, match="does not give the scores"):
        rtscreen.report(log.parent, model=bundle)


@pytest.mark.parametrize("prevalence", [0, 10])
def test_a_prevalence_is_a_share(edf, prevalence):
    with pytest.raises(rtscreen.UserError, match=r"such as 0\.1"):
        rtscreen.run(file=edf, prevalence=prevalence)


@pytest.fixture(scope="module")
def stored(edf, model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    session(edf, folder / "scored", model=model, duration=40, participant="P7")
    session(edf, folder / "recorded", model="none", duration=40)
    return folder


@pytest.fixture
def scored(stored, tmp_path):
    return shutil.copytree(stored / "scored", tmp_path / "scored")


@pytest.fixture
def recorded(stored, tmp_path):
    return shutil.copytree(stored / "recorded", tmp_path / "recorded")


def course(folder):
    """The path of the time course, with or without grounds."""
    html = rtscreen.report(folder, show_unvalidated=True).read_text()
    return html.split("over time")[1].split('class="line')[1].split("/>")[0]


def test_a_score_without_grounds_is_on_the_page_only_on_request(scored):
    page = Page(scored / "report.html")
    rtscreen.report(scored, on_summary=(summaries := []).append)
    (outcome,) = summaries[0].targets.values()
    assert f"no score shown: {outcome.caveat}" in page.text
    assert not any(words in page.text for words in ("(95% interval", "over time", "PPV:"))
    shown = Page(rtscreen.report(scored, show_unvalidated=True))
    assert f"UNVALIDATED score {outcome.score:.2f}" in shown.text
    assert shown.tags.count("svg") == page.tags.count("svg") + 1


@pytest.mark.parametrize(
    "kind", ["started", "window", "settled", "measures", "background", "summary"]
)
@pytest.mark.parametrize("junk", [b"\x00\xff\xfe", b'{"type":"window","model":"\xff"}', b"[1]"])
def test_a_damaged_line_is_told_and_made_good(scored, kind, junk):
    expected, log = course(scored), scored / "events.jsonl"
    lines = log.read_bytes().splitlines()
    place = max(i for i, line in enumerate(lines) if line.startswith(f'{{"type":"{kind}"'.encode()))
    lines[place] = junk
    log.write_bytes(b"\n".join([*lines, b""]))
    assert course(scored) == expected
    text = Page(scored / "report.html").text
    assert f"damaged lines in events.jsonl: {place + 1}." in text
    assert ("P7" in text, "Depression: unvalidated" in text) == (kind != "started", True)
    assert "interrupted" not in text
    assert log.read_bytes().startswith(b"\n".join(lines))


def test_a_damaged_line_needs_no_recording(scored):
    log = scored / "events.jsonl"
    log.write_text(log.read_text().replace('"index":3,', '"index":3'))
    (scored / "raw.xdf").unlink()
    assert "not recovered" in Page(rtscreen.report(scored, show_unvalidated=True)).text


def test_unknown_types_and_fields_are_passed_over(scored):
    expected, log = course(scored), scored / "events.jsonl"
    first, rest = log.read_text().replace('"version"', '"new":[1],"version"').split("\n", 1)
    log.write_text(f'{first}\n{{"type":"weather","version":1}}\n{rest}')
    assert course(scored) == expected
    rtscreen.report(scored, tell=(remarks := []).append)
    assert remarks == ["Passed over events of unknown types in events.jsonl: weather."]


def test_a_recording_only_session_has_its_length_and_can_be_scored(recorded, model):
    assert "0:40 min" in Page(recorded / "report.html").text
    *_, summary = events_of(cli("report", recorded, "--model", "depression", "--json"))
    assert isinstance(summary, Summary)
    assert summary.targets == list(rtscreen.screen(recorded, model))[-1].targets
    assert "Depression: unvalidated" in Page(recorded / "report.html").text
    assert "No screening model" in Page(rtscreen.report(recorded)).text


def test_a_finished_session_refuses_another_model(scored, model):
    for other in ("none", model._replace(name="other")):
        with pytest.raises(rtscreen.UserError, match="rtscreen screen"):
            rtscreen.report(scored, model=other)
    assert rtscreen.report(scored, model=model).is_file()


@pytest.mark.parametrize("kind", ["scored", "recorded"])
@pytest.mark.parametrize("kept", [3, 100])
def test_half_a_chunk_is_trimmed_for_pyxdf(request, kind, kept):
    raw = request.getfixturevalue(kind) / "raw.xdf"
    _, last, *_ = sorted(index(raw)[1][1].spans, reverse=True)  # before the footer
    whole = raw.read_bytes()[: last[0]]
    raw.write_bytes(raw.read_bytes()[: last[0] + kept])
    rtscreen.report(raw.parent)
    assert raw.read_bytes() == whole
    (signal, _), _ = pyxdf.load_xdf(raw, dejitter_timestamps=False, synchronize_clocks=False)
    assert len(signal["time_stamps"]) == open_recording(raw).contents.samples > 0


def test_whole_chunks_after_a_damaged_one_are_never_trimmed(recorded):
    raw = recorded / "raw.xdf"
    damaged = bytearray(raw.read_bytes())
    damaged[index(raw)[1][1].blocks[0] + 4] = 0x7F  # a length that reaches past the end
    raw.write_bytes(damaged)
    assert "left as it is" in Page(rtscreen.report(recorded)).text
    assert raw.read_bytes() == damaged
