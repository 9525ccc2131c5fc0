"""Emotiv's headsets, through its Cortex service."""
