"""Is this EEG? Its amplitude, each electrode's fit, and its likeness to a set-up's signal."""
