import pytest

import rtscreen


@pytest.mark.parametrize("option", ["publish", "publish_scores"])
def test_a_streams_name_is_not_taken_for_a_yes(edf, tmp_path, option):
    with pytest.raises(rtscreen.UserError, match="name='bed1'"):
        rtscreen.run(file=edf, out=tmp_path / "s", **{option: "bed1"})
