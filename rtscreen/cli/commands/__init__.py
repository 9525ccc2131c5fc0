"""One module for each command. Its function of the same name is registered by itself."""
