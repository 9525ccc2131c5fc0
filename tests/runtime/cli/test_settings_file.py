import pytest

from rtscreen.errors import UserError
from rtscreen.settings_file import MAX_BYTES, MAX_DEPTH, read_toml

REFUSED = {
    "lists": ("a = " + "[" * 5000 + "]" * 5000, "nested deeper"),
    "one level over": ("a = " + "[" * (MAX_DEPTH + 1) + "]" * (MAX_DEPTH + 1), "nested deeper"),
    "inline tables": ("a = " + "{b = " * 5000 + "1" + "}" * 5000, "nested deeper"),
    "dotted key": ("a." * 400_000 + "a = 1", "nested deeper"),
    "dotted table": ("[" + "\"a\" . 'b'." * 50_000 + "a]", "nested deeper"),
    "large": ("#" * (MAX_BYTES + 1), "larger than the limit, 1 MB"),
    "long number": ("a = " + "1" * 5000, "not valid TOML"),
    "grammar": ("a = ", "not valid TOML"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_file_past_a_limit_is_refused(tmp_path, case):
    text, message = REFUSED[case]
    (path := tmp_path / "site.toml").write_text(text)
    with pytest.raises(UserError, match=f"the site file .*site.toml is {message}"):
        read_toml(path, "the site file")


def test_a_file_at_the_limit_is_read(tmp_path):
    (path := tmp_path / "a.toml").write_text("b.c = 1\ra = " + "[" * MAX_DEPTH + "]" * MAX_DEPTH)
    assert read_toml(path, "the plan")["b"] == {"c": 1}
    with pytest.raises(UserError, match="cannot read the plan"):
        read_toml(tmp_path, "the plan")
