"""Fitting one model to one training set."""
