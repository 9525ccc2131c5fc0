"""Messages name extras that exist, and that bring what is missing."""

import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from rtscreen.extras import EXTRAS


def test_each_optional_module_comes_with_its_extra():
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text())["project"]
    packages = packages_distributions() | {"dask": ["distributed"]}  # which requires it
    for extra, modules in EXTRAS.items():
        brought = {Requirement(each).name for each in project["optional-dependencies"][extra]}
        for module in modules:
            assert brought & set(map(canonicalize_name, packages[module])), module
