"""Causal stages: what comes out depends neither on chunking nor on any later sample."""
