"""Quantitative EEG and artefacts, on any montage and with no model."""
