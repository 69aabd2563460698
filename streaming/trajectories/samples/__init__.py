"""Generators of the sample traces in datasets/."""
