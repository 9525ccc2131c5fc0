"""From runs of samples to scores and verdicts."""
