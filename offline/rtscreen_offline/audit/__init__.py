"""Whether something other than the EEG gives the label away."""
