import os
import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from rtscreen.sources.network import configure

configure()  # before any other call into LSL

# A shell's background job ignores Ctrl-C, and would pass that on to the processes under test.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "posix: needs POSIX's signals, modes, links or terminals")


def pytest_collection_modifyitems(items):
    for item in items:
        if os.name != "posix" and item.get_closest_marker("posix"):
            item.add_marker(pytest.mark.skip("it needs POSIX"))


@pytest.fixture(scope="session", autouse=True)
def own_folders(tmp_path_factory):
    """Keep the tests out of the user's cache, and out of their list of sessions."""
    os.environ["RTSCREEN_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["RTSCREEN_STATE"] = str(tmp_path_factory.mktemp("state"))
    os.environ["OMP_NUM_THREADS"] = "1"


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings."""
    if "RTSCREEN_DATA" not in os.environ:
        pytest.skip("RTSCREEN_DATA does not name a folder of real recordings")
    return Path(os.environ["RTSCREEN_DATA"])


@pytest.fixture(scope="session")
def model():
    import rtscreen

    return rtscreen.load_model("depression")


@pytest.fixture(scope="session")
def edf(tmp_path_factory):
    """100 s of simulated EEG, with blinks, recorded as Mumtaz2016 was."""
    from tests.support.signals import FRONTAL, eeg, write_edf

    path = tmp_path_factory.mktemp("edf") / "rest.edf"
    return write_edf(path, eeg(100, blinks=True), [f"EEG {name}-LE" for name in FRONTAL])
