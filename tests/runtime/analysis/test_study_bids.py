import json
import os
import subprocess
from pathlib import Path

import mne_bids
import numpy as np
import pandas as pd
import pytest

import rtscreen
from rtscreen.files import open_recording
from tests.support.visits import add, enter, new_study


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    study = new_study(folder := tmp_path_factory.mktemp("bids"))
    for seed, place in enumerate([("P-1", "baseline"), ("P-1", "week-4"), ("P2", "baseline")]):
        add(study, *place, seed, annotations=[(1, "eyes closed")])
    add(study, "P2", "baseline", 7, repeat=True)
    first = {"": {"Age": "93", "sex": "female", "note": "=a\tb"}, "baseline": {"PHQ-9": "12"}}
    enter(study, {"P-1": first | {"week-4": {"PHQ-9": "3"}}, "P2": {"": {"z": "-1,5"}}})
    return study, rtscreen.export(study.folder, "bids", folder / "out")


def test_it_holds_the_counted_takes_and_the_values(exported):
    study, root = exported
    people, first, second = (
        pd.read_csv(root / name, sep="\t", dtype=str, keep_default_na=False)
        for name in (
            "participants.tsv",
            "phenotype/visit_baseline.tsv",
            "phenotype/visit_week4.tsv",
        )
    )
    assert people[["participant_id", "age", "z"]].values.tolist() == [
        ["sub-P1", "89", "n/a"],
        ["sub-P2", "n/a", "-1.5"],
    ]
    assert people["note"][0].startswith("'=a")
    assert "PHQ-9" not in people
    assert (list(first["PHQ-9"]), list(second["PHQ-9"])) == (["12", "n/a"], ["3"])
    path = mne_bids.BIDSPath("P2", "baseline", "screening", root=root, datatype="eeg")
    copy = open_recording(path.update(suffix="eeg", extension=".vhdr").fpath)
    repeated = open_recording(study.folder.parent / "7.edf")
    ours, theirs = (each.contents.values(0, 500)[:, 0] for each in (copy, repeated))
    assert np.corrcoef(ours, theirs)[0, 1] > 0.9999
    assert set(study.uses()[-1].participants) == {"P-1", "P2"}
    with pytest.raises(rtscreen.UserError, match="exists"):
        rtscreen.export(study.folder, "bids", root)


def test_it_passes_the_validator(exported):
    """It is run without leave to use the network."""
    folder = Path(pytest.importorskip("bids_validator_deno").__file__).parent
    deno = [pytest.importorskip("deno").find_deno_bin(), "run", "-REW", "--allow-sys", "--deny-net"]
    command = [*deno, folder / "bids-validator.js", exported[1], "--format", "json"]
    offline = os.environ | {"DENO_NO_UPDATE_CHECK": "1"}
    result = subprocess.run(command, capture_output=True, env=offline)
    report = json.loads(result.stdout)
    assert [issue for issue in report["issues"]["issues"] if issue["severity"] == "error"] == []
    assert sorted(report["summary"]["subjects"]) == ["P1", "P2"]
