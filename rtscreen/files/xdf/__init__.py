"""XDF, read and written."""
