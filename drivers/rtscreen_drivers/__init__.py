"""Device drivers. Each is a Source that does transport only."""
