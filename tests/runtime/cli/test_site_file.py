"""Which of a site file's keys hold, from the command line and from Python."""

import warnings

import pytest
from typer.testing import CliRunner

import rtscreen
from rtscreen.api.run import RunSettings
from rtscreen.cli import app
from rtscreen.errors import UserError
from rtscreen.layout.header import Overrides

SITE = 'port = "COM3"\nunit = "mV"\nreference = "A1"\nmains = 50\nsetup = "ward"\nprevalence = 0.2'


class StartedError(Exception):
    pass


@pytest.fixture(params=["command", "twin"])
def asked(request, tmp_path, monkeypatch):
    """The settings that `run` ends up with, and what it tells the operator."""

    def stop(settings):
        raise StartedError(settings)

    monkeypatch.setattr(RunSettings, "__post_init__", stop)

    def ask(source, **given):
        (site := tmp_path / "site.toml").write_text(f"{source}\n{SITE}")
        if request.param == "command":
            options = [f"--{name}={value}" for name, value in given.items()]
            result = CliRunner().invoke(app, ["run", *options], env={"RTSCREEN_SITE": str(site)})
            if not isinstance(result.exception, StartedError):
                raise result.exception
            return result.exception.args[0], result.stderr
        overrides = Overrides(reference=given.pop("reference", None))
        with warnings.catch_warnings(record=True) as told, pytest.raises(StartedError) as started:
            warnings.simplefilter("always")
            rtscreen.run(site=site, overrides=overrides, **given)
        return started.value.args[0], "".join(str(warning.message) for warning in told)

    return ask


def test_a_file_outranks_the_sites_device_and_all_that_describes_it(asked):
    settings, told = asked('device = "cyton"\nspeed = 3', file="a.edf", reference="Cz")
    assert (settings.device, str(settings.file), settings.speed) == (None, "a.edf", 1)
    assert (settings.overrides, settings.setup) == (Overrides(reference="Cz"), None)
    assert settings.prevalence == 0.2
    assert told.count("not taken from it: port, unit, setup, speed, mains.") == 1


@pytest.mark.parametrize("source", ['stream = "bed1"', 'device = "cyton"', 'file = "a.edf"'])
def test_another_live_source_keeps_only_the_rooms_mains(asked, source):
    settings, _ = asked(source, stream="bed2")
    assert (settings.stream, settings.device, settings.file) == ("bed2", None, None)
    assert (settings.overrides, settings.setup) == (Overrides(mains=50), None)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ('device = "cyton"', {}),
        ('device = "cyton"', {"device": "cyton"}),
        ("", {"device": "cyton"}),
    ],
)
def test_everything_holds_for_the_sites_own_source_or_where_it_names_none(asked, source, options):
    settings, told = asked(source, **options)
    assert (settings.port, settings.setup, told) == ("COM3", "ward", "")
    assert settings.overrides == Overrides(unit="mV", mains=50, reference="A1")


@pytest.mark.parametrize("line", ['stream = {name = "a"}', "Mains = 60", "peer = [[1]]"])
def test_a_key_that_is_no_single_setting_is_refused(asked, line):
    with pytest.raises(UserError, match="once, as a value or a list"):
        asked(line)


def test_keys_get_their_options_types_however_they_are_written(asked, tmp_path):
    lines = 'serial = 7\nGive-Up = "5"\npublish = "yes"\nchannels = ["Fp1", " Fp2"]\njson = true'
    settings, _ = asked(f'{lines}\npeer = "a"\nmodel = ["none"]\nsessions = "here"')
    assert (settings.serial, settings.give_up, settings.publish) == ("7", 5.0, True)
    assert (settings.peer, settings.model) == (["a"], ["none"])
    assert settings.overrides.channels == ("Fp1", "Fp2")
    assert settings.sessions == str(tmp_path / "here")


def test_an_option_outranks_the_file_even_at_its_default(asked):
    settings, _ = asked('engine = "tensorrt"\nspeed = 3', engine="auto", speed=1)
    assert (settings.engine, settings.speed) == ("auto", 1)


@pytest.mark.parametrize("line", ['duration = "long"', 'publish = "maybe"', "speed = [1, 2]"])
def test_a_value_of_the_wrong_kind_is_refused(asked, line):
    with pytest.raises(UserError, match=f"site.toml, `{line.split()[0]}` must be"):
        asked(line)
