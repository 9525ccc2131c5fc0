"""From scores to a verdict, and whether either has grounds."""
