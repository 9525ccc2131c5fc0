"""A study's results: its table's dictionary, its statistics and its reports."""
