"""Turns contiguous samples into scores and verdicts."""
