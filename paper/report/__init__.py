"""Turns the stored results into the figures, tables and numbers of the paper and the manual."""
