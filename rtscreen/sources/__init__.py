"""Live sources of samples: an LSL stream, a file played in real time, or a device driver."""
