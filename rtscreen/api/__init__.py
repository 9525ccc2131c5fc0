"""The commands' Python twins that belong to no single layer."""
