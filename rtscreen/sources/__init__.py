"""Where samples come from, live: LSL, a paced file, a driver."""
