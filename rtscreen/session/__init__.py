"""A live session: one thread acquires and records; each model has a worker of its own."""
