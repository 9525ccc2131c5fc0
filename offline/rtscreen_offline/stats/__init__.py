"""Metrics with intervals, and tests between models."""
