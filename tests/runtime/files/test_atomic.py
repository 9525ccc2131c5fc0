import os

import pytest

from rtscreen.atomic import atomic_path, write_whole


def test_a_file_is_replaced_whole_and_private(tmp_path):
    (path := tmp_path / "a").write_bytes(b"old")
    write_whole(path, b"new")
    assert path.read_bytes() == b"new" and list(tmp_path.iterdir()) == [path]
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(("name", "overwrite"), [("old", True), ("new", True), ("new", False)])
def test_an_interruption_changes_nothing(tmp_path, name, overwrite):
    (old := tmp_path / "old").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), atomic_path(tmp_path / name, overwrite=overwrite) as new:
        new.write_bytes(b"half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [old] and old.read_bytes() == b"old"


def test_an_existing_file_can_be_protected(tmp_path):
    (old := tmp_path / "old").write_bytes(b"old")
    with pytest.raises(FileExistsError), atomic_path(old, overwrite=False):
        pass
    assert list(tmp_path.iterdir()) == [old] and old.read_bytes() == b"old"
