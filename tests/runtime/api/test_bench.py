import json

import pytest

import rtscreen
from rtscreen.api.bench import bench
from tests.support.processes import cli


def test_bench_times_each_stage_and_leaves_nothing_behind(tmp_path):
    result = cli("bench", "--windows", 10, "--sfreq", 512, "--json", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    found = json.loads(result.stdout)
    assert (found["engine"], found["sfreq"], found["windows"]) == ("onnxruntime", 512, 10)
    assert list(found["stages_ms"]) == ["timeline", "filters", "features", "network"]
    assert min(found["stages_ms"].values()) > 0
    assert 0 < found["latency_ms"]["p50"] <= found["latency_ms"]["p99"]
    assert 0 < found["beds"] * found["cpu_percent"] <= 51 * found["cores"]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "words"),
    [({"windows": 0}, "--windows"), ({"sfreq": float("nan")}, "--sfreq"), ({"sfreq": 64}, "hold")],
)
def test_bench_refuses_what_it_cannot_time(options, words):
    with pytest.raises(rtscreen.UserError, match=words):
        bench(**options)
