"""Sampling, and the protocols of the two papers."""
