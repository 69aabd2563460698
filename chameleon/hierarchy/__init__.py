"""The levels of a fit, the tree over its rows, and that tree's exports."""

from chameleon.hierarchy.export import to_networkx, to_newick

__all__ = ["to_networkx", "to_newick"]
