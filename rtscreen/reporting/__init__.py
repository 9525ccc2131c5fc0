"""The report of a session or a recording."""
