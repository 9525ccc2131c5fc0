import html.parser
import shutil

import pytest

import rtscreen
from rtscreen.bundle.archive import SHIPPED
from rtscreen.reporting.predictive import predictive_values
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
    assert page.tags.count("svg") == 2
    assert " 2% " in Page(rtscreen.report(tmp_path, prevalence=0.02)).text


def test_other_peoples_text_stays_text(model, tmp_path):
    hostile = "<img src=x onerror=alert(1)>"
    file = write_edf(tmp_path / "a.edf", eeg(10), annotations=[(3, hostile)])
    session(file, tmp_path / "s", model=model, setup=hostile)
    page = Page(tmp_path / "s" / "report.html")
    assert "img" not in page.tags
    assert page.text.count(hostile) == 3


def test_a_session_without_a_model_has_a_report_too(edf, tmp_path):
    session(edf, tmp_path, model="none", duration=10)
    assert "recording only" in Page(tmp_path / "report.html").text


def test_an_interrupted_session_is_finished_only_by_its_own_model(edf, tmp_path):
    bundle = shutil.copy(SHIPPED / "depression.rtmodel", tmp_path / "m.rtmodel")
    session(edf, tmp_path / "s", model=bundle, duration=20)
    log = tmp_path / "s" / "events.jsonl"
    lines = log.read_text().splitlines(keepends=True)
    log.write_text(
        "".join(lines[:-3]).replace('"scores":{"depression":0', '"scores":{"depression":1')
    )
    with pytest.raises(rtscreen.UserError, match="does not give the scores"):
        rtscreen.report(log.parent)


@pytest.mark.parametrize("prevalence", [0, 10])
def test_a_prevalence_is_a_share(edf, prevalence):
    with pytest.raises(rtscreen.UserError, match=r"such as 0\.1"):
        rtscreen.run(file=edf, prevalence=prevalence)
