"""A study: one private folder of recordings and values, by participant and visit."""
