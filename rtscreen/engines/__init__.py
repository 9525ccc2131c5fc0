"""Engines: what runs a bundle's ONNX graph."""
