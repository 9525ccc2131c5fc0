"""Fitting that needs neither torch nor scikit-learn, and is quick enough for the bedside."""
