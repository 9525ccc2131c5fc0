"""What the columns of a stream or a file mean: electrodes, units, counters."""
