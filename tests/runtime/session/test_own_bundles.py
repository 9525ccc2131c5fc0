"""A session knows its bundle by content, and no other bundle changes what it stored."""

import hashlib
import re
import shutil

import pytest
from msgspec.structs import replace

import rtscreen
from rtscreen.bundle.archive import SHIPPED, read_bundle, write_bundle
from rtscreen.events import Notice, Started, Summary
from rtscreen.reporting.event_log import Record
from tests.support.signals import of


@pytest.fixture(scope="module")
def stored(edf, tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    bundle = shutil.copy(SHIPPED / "depression.rtmodel", folder / "site.rtmodel")
    with rtscreen.run(file=edf, model=bundle, out=folder / "session", duration=24, speed=200) as s:
        list(s)
    return folder


@pytest.fixture(scope="module")
def namesake(tmp_path_factory):
    """The same weights under the same name, but with other grounds for a verdict."""
    bundle, path = read_bundle("depression"), tmp_path_factory.mktemp("other") / "site.rtmodel"
    write_bundle(path, bundle._replace(manifest=replace(bundle.manifest, setups=())))
    return path


def others(folder, model):
    return [n for n in of(Notice, rtscreen.screen(folder, model)) if n.code == "another-bundle"]


def test_a_session_records_the_hash_of_its_bundle(stored):
    (started,) = of(Started, Record(stored / "session"))
    expected = hashlib.sha256((stored / "site.rtmodel").read_bytes()).hexdigest()
    assert [info.digest for info in started.models] == [expected]


def test_screening_tells_of_another_bundle_whatever_the_names(stored, namesake):
    before = {path: path.read_bytes() for path in (stored / "session").iterdir()}
    assert not others(stored / "session", "depression")
    assert len(others(stored / "session", namesake)) == 1
    assert {path: path.read_bytes() for path in before} == before


def test_without_a_digest_the_stored_scores_tell(stored, tmp_path):
    log = shutil.copytree(stored / "session", tmp_path / "session") / "events.jsonl"
    log.write_text(re.sub(r',"digest":"\w+"', "", log.read_text()))
    assert not others(log.parent, stored / "site.rtmodel")
    log.write_text(log.read_text().replace('"scores":{"depression":0', '"scores":{"depression":1'))
    assert len(others(log.parent, stored / "site.rtmodel")) == 1


@pytest.mark.parametrize("replaced", [False, True])
def test_only_its_own_bundle_finishes_a_session(stored, namesake, tmp_path, replaced):
    log = shutil.copytree(stored / "session", tmp_path / "session") / "events.jsonl"
    lines = [line for line in log.read_text().splitlines(True) if '"type":"summary"' not in line]
    moved = tmp_path / "site.rtmodel"
    log.write_text(cut := "".join(lines).replace(str(stored / "site.rtmodel"), str(moved)))
    if replaced:
        shutil.copy(namesake, moved)
    page = rtscreen.report(log.parent).read_text()
    assert "not at hand" in page
    assert "windows were usable" in page
    with pytest.raises(rtscreen.UserError, match="is not the bundle that scored"):
        rtscreen.report(log.parent, model=namesake)
    assert log.read_text() == cut
    page = rtscreen.report(log.parent, model=stored / "site.rtmodel").read_text()
    assert "not at hand" not in page
    (now,), (then,) = (of(Summary, Record(each)) for each in (log.parent, stored / "session"))
    assert now.targets["depression"].mean == pytest.approx(then.targets["depression"].mean)
