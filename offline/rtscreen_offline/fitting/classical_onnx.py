"""The classical baselines as ONNX graphs: the rows that they read, then each target's pipeline."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from onnx import NodeProto, compose, numpy_helper
from onnx.helper import make_node
from sklearn.dummy import DummyClassifier

from rtscreen.engines.engine import SCORES
from rtscreen.learning.onnx_graph import OPSETS, serialised
from rtscreen.values import Array
from rtscreen_models.settings import Shapes

SPECTRUM_FLOOR, POWER_FLOOR = 1e-2, 1e-12  # before their logarithms; rounding stays below them


def read_inputs(shapes: Shapes) -> list[str]:
    """Name the inputs that make up a row: the feature vectors or, without any, all the features."""
    return [name for name, shape in shapes.items() if len(shape) == 1] or list(shapes)


def classical_graph(shapes: Shapes, powers: Array, pipelines: Sequence[Any]) -> bytes:
    constants: dict[str, Array] = {}
    nodes = list(_row(shapes, powers, constants))
    for place, pipeline in enumerate(pipelines):
        nodes += _score(pipeline, f"target{place}_", len(powers), constants)
    scores = [f"target{place}_score" for place in range(len(pipelines))]
    nodes.append(make_node("Concat", scores, [SCORES], axis=1))
    return serialised(nodes, shapes, len(pipelines), constants)


def _row(shapes: Shapes, powers: Array, constants: dict[str, Array]) -> Iterator[NodeProto]:
    names = read_inputs(shapes)
    for name in names:
        if name == "signal":
            yield from _log_spectrum(shapes[name][-1], constants)
        yield make_node("Flatten", ["spectrum" if name == "signal" else name], [f"{name}_flat"])
    constants |= {"is_power": powers[None], "power_floor": np.array(POWER_FLOOR, np.float32)}
    yield make_node("Concat", [f"{name}_flat" for name in names], ["plain"], axis=1)
    yield make_node("Max", ["plain", "power_floor"], ["positive"])
    yield make_node("Log", ["positive"], ["logged"])
    yield make_node("Where", ["is_power", "logged", "plain"], ["row"])


def _log_spectrum(samples: int, constants: dict[str, Array]) -> Iterator[NodeProto]:
    waves = np.fft.rfft(np.eye(samples))[:, 1:]  # a centred window has nothing at 0 Hz
    constants["spectrum_floor"] = np.array(SPECTRUM_FLOOR, np.float32)
    for name, part in (("real", waves.real), ("imaginary", waves.imag)):
        constants[f"{name}_waves"] = part.astype(np.float32)
        yield make_node("MatMul", ["signal", f"{name}_waves"], [name])
        yield make_node("Mul", [name, name], [f"{name}_squared"])
    yield make_node("Add", ["real_squared", "imaginary_squared"], ["squared"])
    yield make_node("Sqrt", ["squared"], ["magnitude"])
    yield make_node("Add", ["magnitude", "spectrum_floor"], ["floored"])
    yield make_node("Log", ["floored"], ["spectrum"])


def _score(
    pipeline: Any, prefix: str, width: int, constants: dict[str, Array]
) -> Iterator[NodeProto]:
    """Yield the nodes that lead from `row` to the score, (1, 1), named `prefix` + `score`."""
    score, column = f"{prefix}score", f"{prefix}column"
    if isinstance(pipeline, DummyClassifier):  # it saw one class
        constants[score] = np.array([pipeline.classes_], np.float32)
        return
    if hasattr(pipeline[-1], "coef_"):
        yield from _linear(pipeline, prefix, constants)
        return
    from skl2onnx import to_onnx  # a comparison never needs it

    margins = not hasattr(pipeline, "predict_proba")
    options = {"zipmap": False} | ({"raw_scores": True} if margins else {})
    example = np.zeros((1, width), np.float32)
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # skl2onnx's own
        model = to_onnx(pipeline, example, options={id(pipeline[-1]): options}, target_opset=OPSETS)
    graph = compose.add_prefix(model, prefix).graph
    constants |= {each.name: numpy_helper.to_array(each) for each in graph.initializer}
    yield make_node("Identity", ["row"], [graph.input[0].name])
    yield from graph.node
    constants[column] = np.array([1])
    yield make_node("Gather", [graph.output[1].name, column], [f"{prefix}raw"], axis=1)
    yield make_node("Sigmoid" if margins else "Identity", [f"{prefix}raw"], [score])


def _linear(pipeline: Any, prefix: str, constants: dict[str, Array]) -> Iterator[NodeProto]:
    """Yield a linear pipeline as one product. TensorRT lacks the operators that skl2onnx uses."""
    scaler, *reductions, model = (step for _, step in pipeline.steps)
    weights = model.coef_ @ reductions[0].components_ if reductions else model.coef_
    mean = scaler.mean_[None]
    bias = pipeline.decision_function(mean)
    for name, values in (("mean", mean), ("weights", (weights / scaler.scale_).T), ("bias", bias)):
        constants[prefix + name] = values.astype(np.float32)
    yield make_node("Sub", ["row", f"{prefix}mean"], [f"{prefix}centred"])
    terms = [prefix + name for name in ("centred", "weights", "bias")]
    yield make_node("Gemm", terms, [f"{prefix}margin"])
    yield make_node("Sigmoid", [f"{prefix}margin"], [f"{prefix}score"])
