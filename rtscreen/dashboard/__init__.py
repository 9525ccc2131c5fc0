"""Draws events. It runs in a process of its own, so that it cannot delay scoring."""
