"""Recipes: every setting from raw signal to fitted model. The TOML files are the named ones."""
