"""A cohort under a recipe: its features, cached, and its duplicates left out."""
