"""Clusters traces window by window, into a database."""
