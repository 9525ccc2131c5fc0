import inspect
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import rtscreen
from rtscreen.api.compile import compile
from rtscreen.bundle.archive import read_bundle
from rtscreen.engines.choice import Flavour, has_driver
from rtscreen.engines.onnx_runtime import OnnxRuntime
from rtscreen.engines.tensorrt.build import build_plan
from rtscreen.events import Started
from rtscreen.scoring.self_test import disagreement
from tests.support.pretend_gpu import tensorrt as stand_in
from tests.support.processes import assert_refused, cli, events_of
from tests.support.signals import assert_same_results, of

PRETEND = Path(stand_in.__file__).parent
without_gpu = pytest.mark.skipif(has_driver(), reason="this machine has NVIDIA's driver")


@pytest.fixture
def rtx():
    return pytest.importorskip("tensorrt_rtx")


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    pytest.importorskip("cuda.bindings")
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("the pretended driver needs Linux and a C compiler")
    folder = tmp_path_factory.mktemp("driver")
    command = ["cc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", PRETEND / "libcuda.c"]
    subprocess.run([*command, "-o", folder / "libcuda.so.1"], check=True)
    (folder / "tensorrt_rtx.py").write_text("raise ImportError('not on this driver')")
    return folder


@pytest.fixture
def pretend(driver, tmp_path):
    """The environment of a machine with a GPU and tensorrt."""
    path = os.pathsep.join([str(PRETEND), str(driver), os.environ.get("PYTHONPATH", "")])
    own = {"LD_LIBRARY_PATH": str(driver), "PYTHONPATH": path, "RTSCREEN_CACHE": str(tmp_path)}
    return os.environ | own


def python(script, env=None):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=env)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(
    "name",
    ["onnxruntime", "tensorrt", "tensorrt:float16", "tensorrt-rtx", "tensorrt-rtx:float16"],
)
def test_every_engine_scores_alike_and_leaves_its_outputs_alone(name, model, edf):
    if name != "onnxruntime":
        if not has_driver():
            pytest.skip("running a TensorRT engine needs an NVIDIA GPU")
        pytest.importorskip(Flavour(*name.split(":")).module)
    loaded = rtscreen.load_model("depression", name)
    engine = loaded.engine
    assert (engine.name, engine.shapes) == (name, model.engine.shapes)
    ones = {key: np.ones(shape, np.float32) for key, shape in engine.shapes.items()}
    first = engine.run(ones)
    kept = {key: values.copy() for key, values in first.items()}
    engine.run({key: 2 * values for key, values in ones.items()})
    np.testing.assert_equal(first, kept)
    expected = list(rtscreen.screen(edf, engine="onnxruntime"))
    assert_same_results(list(rtscreen.screen(edf, loaded)), expected, engine.tolerance)


@without_gpu
def test_without_a_gpu_auto_loads_nothing_of_nvidias_and_a_named_engine_is_refused(rtx, edf):
    script = "import sys, rtscreen; print(rtscreen.load_model().engine.name, *sys.modules)"
    done = python(script)
    engine, *modules = done.stdout.split()
    assert (engine, done.stderr) == ("onnxruntime", "")
    assert not [name for name in modules if name.startswith(("tensorrt", "cuda"))]
    assert_refused(cli("screen", edf, "--engine", "tensorrt-rtx"), "no NVIDIA GPU")
    with pytest.raises(rtscreen.UserError, match=r"--engine onnxruntime"):
        rtscreen.load_model(engine="tensorrt")
    with pytest.raises(rtscreen.UserError, match=r"no engine cuda.*tensorrt-rtx:float16"):
        rtscreen.load_model(engine="cuda")


@without_gpu
def test_compile_builds_real_engines_once(rtx, tmp_path):
    built = json.loads(cli("compile", "depression", "--out", tmp_path / "new", "--json").stdout)
    assert (built["engine"], built["checked_on"]) == ("tensorrt-rtx", None)
    full = Path(built["path"])
    made = full.stat().st_mtime_ns
    assert compile(out=tmp_path / "new").path == str(full)
    assert full.stat().st_mtime_ns == made
    half = Path(compile(out=tmp_path / "new", engine="tensorrt-rtx:float16").path)
    assert set(full.parent.glob("*.engine")) == {full, half}
    assert 100_000 < half.stat().st_size < full.stat().st_size
    full.write_bytes(full.read_bytes()[:1000])
    assert Path(compile(out=tmp_path / "new").path).stat().st_size > half.stat().st_size


def test_a_graph_that_tensorrt_cannot_read_is_refused(rtx, capfd, caplog):
    with pytest.raises(rtscreen.UserError, match="cannot read the model's graph"):
        build_plan(b"no graph", Flavour("tensorrt-rtx"))
    assert "tensorrt_rtx: " in caplog.text
    assert capfd.readouterr().out == ""  # where --json goes


def test_the_float16_graph_keeps_the_reference_scores():
    onnx = pytest.importorskip("onnx")
    from rtscreen.engines.tensorrt.float16 import halved

    bundle = read_bundle("depression")
    graph = halved(bundle.graph)
    types = [weight.data_type for weight in onnx.load_from_string(graph).graph.initializer]
    assert types.count(onnx.TensorProto.FLOAT16) > types.count(onnx.TensorProto.FLOAT)
    engine = OnnxRuntime(graph)
    engine.tolerance = 0.01
    assert disagreement(bundle.manifest, engine) is None


def test_the_stand_in_has_only_what_the_real_bindings_have(rtx):
    classes = [
        c for _, c in inspect.getmembers(stand_in, inspect.isclass) if c.__module__ != "enum"
    ]
    assert len(classes) == 10
    for pretended in classes:
        real = getattr(rtx, pretended.__name__)
        for name, member in (getattr(pretended, "__members__", None) or vars(pretended)).items():
            if not name.startswith("_"):
                assert hasattr(real, name)
                if inspect.isfunction(member):
                    for parameter in inspect.signature(member).parameters:
                        assert f"{parameter}: " in getattr(real, name).__doc__


AUTO = "import sys, rtscreen; print(rtscreen.load_model().engine.name, 'tensorrt' in sys.modules)"
SLOW_CPU = """
import time
from rtscreen.engines.onnx_runtime import OnnxRuntime

run = OnnxRuntime.run
OnnxRuntime.run = lambda *given: time.sleep(0.05) or run(*given)
"""


def test_auto_passes_over_a_slower_gpu_and_for_a_month_does_not_wake_it(pretend, tmp_path):
    pretend["PRETEND_SECONDS"] = "0.05"
    assert python(AUTO, pretend).stdout == "onnxruntime True\n"
    assert python(AUTO, pretend).stdout == "onnxruntime False\n"
    (remembered,) = tmp_path.glob("engines/fastest-*")
    os.utime(remembered, (0, 0))
    assert python(AUTO, pretend).stdout == "onnxruntime True\n"


def test_auto_takes_a_faster_gpu_and_keeps_to_it_while_it_passes(pretend, model, edf, tmp_path):
    assert python(SLOW_CPU + AUTO, pretend).stdout == "tensorrt True\n"
    options = ("--file", edf, "--speed", 100, "--out", tmp_path / "s", "--json")
    events = events_of(cli("run", *options, env=pretend))
    assert of(Started, events)[0].models[0].engine == "tensorrt"
    assert_same_results(events, list(rtscreen.screen(edf, model)))
    assert python(AUTO, pretend | {"PRETEND_LOST": "scores"}).stdout == "onnxruntime True\n"


def test_an_engine_that_loses_the_state_never_scores(pretend, edf):
    pretend["PRETEND_LOST"] = "next_tokens"
    done = python("import rtscreen; print(rtscreen.load_model().engine.name)", pretend)
    assert done.stdout == "onnxruntime\n"
    assert "Not using tensorrt: " in done.stderr
    assert "Not using tensorrt-rtx: " in done.stderr
    assert_refused(cli("screen", edf, "--engine", "tensorrt", env=pretend), "scores are off")


KEPT = """
import ctypes, os, pathlib, rtscreen, tensorrt
from rtscreen.api.compile import compile

first = compile()
assert first.checked_on == "Pretend GPU"
plan = pathlib.Path(first.path)
whole = plan.read_bytes()
plan.write_bytes(b"damaged")
model = rtscreen.load_model(engine="tensorrt")
assert plan.read_bytes() == whole

def count(name):
    return ctypes.c_int.in_dll(ctypes.CDLL("libcuda.so.1"), name).value

before = count("allocations")
assert list(rtscreen.screen({edf!r}, model))[-1].usable_windows
assert count("allocations") == before > 0
del model
assert count("frees") == before

tensorrt.__version__ = "2"
newer = compile()
os.environ["PRETEND_GPU"] = "Another"
assert len({{first.path, newer.path, compile().path}}) == 3
"""


def test_plans_are_kept_by_version_and_gpu_and_buffers_are_allocated_once(pretend, edf):
    assert python(KEPT.format(edf=str(edf)), pretend).stderr == ""


@pytest.mark.parametrize(
    ("cuda", "words"),
    [("12080", ["False", "r580", "tensorrt-cu12"]), ("13000", ["True", "Pretend GPU"])],
)
def test_doctor_compares_the_drivers_cuda_with_tensorrts(pretend, driver, cuda, words):
    (package := driver / "tensorrt_cu13-11.0.dist-info").mkdir(exist_ok=True)
    (package / "METADATA").write_text("Name: tensorrt_cu13\nVersion: 11.0\n")
    script = "from rtscreen.api.doctor import _gpu; print(_gpu())"
    printed = python(script, pretend | {"PRETEND_CUDA": cuda}).stdout
    assert all(word in printed for word in words), printed
