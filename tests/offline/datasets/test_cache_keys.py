"""Nothing that older code cached may be reused."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import rtscreen_offline
from rtscreen_offline.datasets.feature_cache import Cache
from rtscreen_offline.fitting.network import fit

KEYS = """
from rtscreen_offline.datasets.feature_cache import recipe_key
from rtscreen_offline.recipes.recipe import load_recipe
from rtscreen_offline.disk_cache import code_key
import pathlib, sys

def keys():
    code_key.cache_clear()
    return recipe_key(load_recipe("depression")), code_key()

for key, file in enumerate(map(pathlib.Path, sys.argv[1:])):
    before = keys()
    file.write_text(file.read_text("utf-8") + "# changed\\n", "utf-8")
    print(keys()[key] != before[key])
"""


def test_a_change_to_the_code_changes_the_keys_of_features_and_folds(tmp_path):
    shutil.copytree(Path(rtscreen_offline.__file__).parent, tmp_path / "rtscreen_offline")
    files = [tmp_path / f"{each.__module__.replace('.', '/')}.py" for each in (Cache, fit)]
    path = os.pathsep.join((str(tmp_path), *sys.path))
    command, environment = [sys.executable, "-c", KEYS, *files], os.environ | {"PYTHONPATH": path}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["True", "True"]
