"""Guided sessions: a plan's timed phases, their prompts and their audio."""
