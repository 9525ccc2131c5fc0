"""The offline commands' Python twins, and their options."""
