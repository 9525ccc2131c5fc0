"""What a session and a monitor agree on: addresses, topics and keys."""
