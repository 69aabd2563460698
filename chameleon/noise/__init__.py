"""The noise stage."""
