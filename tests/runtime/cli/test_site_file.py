"""Which of a site file's keys hold when the command line names a source."""

import importlib

import pytest
from typer.testing import CliRunner

from rtscreen.cli import app
from rtscreen.errors import UserError
from rtscreen.layout.header import Overrides

SITE = 'port = "COM3"\nunit = "mV"\nreference = "A1"\nmains = 50\nsetup = "ward"\nprevalence = 0.2'


class StartedError(Exception):
    pass


@pytest.fixture
def asked(tmp_path, monkeypatch):
    """What the command asks `run` for, and what it tells the operator."""

    def run(**arguments):
        raise StartedError(arguments)

    monkeypatch.setattr(importlib.import_module("rtscreen.api.run"), "run", run)

    def ask(source, *options):
        (site := tmp_path / "site.toml").write_text(f"{source}\n{SITE}")
        result = CliRunner().invoke(app, ["run", *options], env={"RTSCREEN_SITE": str(site)})
        if not isinstance(result.exception, StartedError):
            raise result.exception
        return result.exception.args[0], result.stderr

    return ask


def test_a_file_outranks_the_sites_device_and_all_that_describes_it(asked):
    found, told = asked('device = "cyton"\nspeed = 3', "--file", "a.edf", "--reference", "Cz")
    assert (found["device"], found["file"].name, found["speed"]) == (None, "a.edf", 1)
    assert (found["overrides"], found["setup"]) == (Overrides(reference="Cz"), None)
    assert found["prevalence"] == 0.2
    assert told.count("not taken from it: port, unit, setup, speed, mains.") == 1


@pytest.mark.parametrize("source", ['stream = "bed1"', 'device = "cyton"', 'file = "a.edf"'])
def test_another_live_source_keeps_only_the_rooms_mains(asked, source):
    found, _ = asked(source, "--stream", "bed2")
    assert (found["stream"], found["device"], found["file"]) == ("bed2", None, None)
    assert (found["overrides"], found["setup"]) == (Overrides(mains=50), None)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ('device = "cyton"', ()),
        ('device = "cyton"', ("--device", "cyton")),
        ("", ("--device", "cyton")),
    ],
)
def test_everything_holds_for_the_sites_own_source_or_where_it_names_none(asked, source, options):
    found, told = asked(source, *options)
    assert (found["device"].port, found["setup"], told) == ("COM3", "ward", "")
    assert found["overrides"] == Overrides(unit="mV", mains=50, reference="A1")


@pytest.mark.parametrize("line", ['stream = {name = "a"}', "Mains = 60", "peer = [[1]]"])
def test_a_key_that_is_no_single_setting_is_refused(asked, line):
    with pytest.raises(UserError, match="once, as a value or a list"):
        asked(line)
