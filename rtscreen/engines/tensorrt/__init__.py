"""TensorRT: building an engine from an ONNX graph, and running it on a GPU."""
