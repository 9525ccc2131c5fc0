"""From held-out scores and a fitted model to a bundle."""
