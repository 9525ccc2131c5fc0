"""Calibrating within a session: the fit in a process of its own, and the new model's takeover."""
