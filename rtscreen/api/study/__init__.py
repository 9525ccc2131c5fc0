"""The twins of the `study` commands."""
