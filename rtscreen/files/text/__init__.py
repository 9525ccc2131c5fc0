"""Samples as text: a plain CSV, or a device's export."""
