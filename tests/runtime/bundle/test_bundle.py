import json
import zipfile

import pytest

import rtscreen
from rtscreen.bundle.archive import SHIPPED
from rtscreen.errors import UserError
from rtscreen.features import morlet

DEPRESSION = SHIPPED / "depression.rtmodel"


def edited(path, change):
    with zipfile.ZipFile(DEPRESSION) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            if name == "manifest.json":
                change(manifest := json.loads(data))
                data = json.dumps(manifest)
            new.writestr(name, data)
    return path


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(format=99, novelty=1), "newer bundle"),
        (lambda m: m.pop("graph"), "damaged"),
        (lambda m: m.update(context=3), "reference outputs"),
        (lambda m: m["graph"]["stages"][0].update(low_hz=1.0), "reference outputs"),
        (lambda m: m["reference"]["scores"].__setitem__(-2, 2.0), "scores are off"),
    ],
)
def test_a_changed_manifest_is_refused(tmp_path, change, message):
    with pytest.raises(UserError, match=message):
        rtscreen.load_model(edited(tmp_path / "m.rtmodel", change))


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b[:99_000] + b"xx" + b[99_002:], lambda b: b""]
)
def test_damaged_bytes_are_refused(tmp_path, damage):
    (path := tmp_path / "m.rtmodel").write_bytes(damage(DEPRESSION.read_bytes()))
    with pytest.raises(UserError, match="damaged"):
        rtscreen.load_model(path)


def test_a_change_of_feature_code_cannot_pass_unseen(monkeypatch):
    monkeypatch.setattr(morlet, "CYCLES_PER_HZ", 0.51)
    with pytest.raises(UserError, match="`maps` comes out differently"):
        rtscreen.load_model()


def test_the_card_has_the_credit_the_results_and_the_confound_but_no_identifier():
    card = rtscreen.inspect("depression").card
    assert "CC BY 4.0" in card.data
    assert card.results["participant"]["count"] == card.people
    assert any("confounded" in caution for caution in card.cautions)
    with zipfile.ZipFile(DEPRESSION) as archive:
        assert b"MDD S" not in archive.read("manifest.json")
