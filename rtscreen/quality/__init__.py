"""Checks of the signal: its amplitude, each electrode's fit, and its likeness to a set-up's."""
