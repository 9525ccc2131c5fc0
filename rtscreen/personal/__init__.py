"""One person's own model: from labelled blocks, through a test on unseen ones, to a bundle."""
