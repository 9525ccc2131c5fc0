import shutil

import pytest

from rtscreen.studies.study import Study
from tests.support.visits import repeated_study


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    return repeated_study(tmp_path_factory.mktemp("repeated"))


@pytest.fixture
def study(original, tmp_path):
    return Study(shutil.copytree(original.folder, tmp_path / "study"))
