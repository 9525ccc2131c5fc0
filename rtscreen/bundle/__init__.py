"""The `.rtmodel` file: a zip of a manifest, an ONNX graph and safetensors weights."""
