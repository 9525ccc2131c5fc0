"""One module to a command, holding a function of its own name."""
