"""Each kind of file that users type reads alike in the encodings that they save it in."""

import pytest

from rtscreen.decoding import decode
from rtscreen.files import open_recording
from rtscreen.files.tables import read_table
from rtscreen.settings_file import read_toml

pytestmark = pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
WORDS = ["é", "ü", "ñ", "µ", "µV", "José Müller", "±5 µV", "€", "“Šárka” – 3°", "ÉÜÑ", "§§§", "a"]


def test_the_shortest_texts(encoding):
    assert [str(decode(word.encode(encoding))) for word in ["", *WORDS]] == ["", *WORDS]


def test_a_table_and_a_settings_file(tmp_path, encoding):
    for word in WORDS:
        (file := tmp_path / "a").write_text(f"file;label\r\n{word};1\r\n", encoding, newline="")
        assert read_table(file, ["file", "label"])[0].cells["file"] == word
        file.write_text(f'name = "{word}"\r\n', encoding, newline="")
        assert read_toml(file, "the plan") == {"name": word}


def test_a_recording_whose_only_accent_comes_late(tmp_path, encoding):
    rows = [f"{n / 256},{n % 7}.5,{'fermé' * (n == 9000)}\n" for n in range(9100)]
    (file := tmp_path / "a.csv").write_text("time,Fp1 (uV),marker\n" + "".join(rows), encoding)
    assert [marker.text for marker in open_recording(file).contents.markers] == ["fermé"]
