"""Cross-validation: protocols, folds and out-of-fold scores."""
