"""Gather a study: its recordings and values, by participant and visit."""
