"""The fitted models: the networks, their weights and their named features."""
