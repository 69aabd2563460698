"""Nearest neighbours under any metric, behind the `Index` of `index.py`."""
