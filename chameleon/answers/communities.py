"""What only the clusters of a given graph have: conductance, central nodes, nodes' attributes."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from chameleon.fit import Fit
from chameleon.graph.edge_names import named_ends
from chameleon.graph.network import is_network, node_attributes, node_names, ties_of
from chameleon.graph.structure import Graph
from chameleon.runtime.arrays import Floats, Ints


def conductance_and_centrality(fit: Fit, groups: Ints) -> tuple[Floats, Floats]:
    """Of each group of nodes; and each node's weight of ties within its group."""
    ties, of_row = ties_of(fit.graph).tocoo(), fit.vertices.of_row
    group_of = np.empty(fit.graph.n_vertices, np.int32)
    group_of[of_row] = groups
    is_inner = group_of[ties.row] == group_of[ties.col]
    inner, outer = (
        np.bincount(ties.row, ties.data * chosen, len(group_of)) for chosen in (is_inner, ~is_inner)
    )
    volumes, cuts = np.bincount(group_of, inner + outer), np.bincount(group_of, outer)
    smaller = np.minimum(volumes, volumes.sum() - volumes)
    return np.divide(cuts, smaller, out=np.zeros(len(cuts)), where=cuts > 0), inner[of_row]


def attribute_frame(graph: Any) -> pd.DataFrame:
    """A row for each node, without the attributes that only name it, or hold lists and the like."""
    from chameleon.tables.features import role_of

    nodes = pd.Index(node_names(graph), tupleize_cols=False)
    columns = {
        name: pd.Series(values, nodes)
        for name, values in node_attributes(graph).items()
        if role_of(str(name)) not in ("an id", "an index")
        and all(map(pd.api.types.is_scalar, values))
    }
    kept = {name: values for name, values in columns.items() if not _only_names(values)}
    return pd.DataFrame(kept, nodes)


def _only_names(values: pd.Series) -> bool:
    is_number = pd.api.types.is_numeric_dtype(values)
    return values.tolist() == values.index.tolist() or (values.is_unique and not is_number)


def _nodes(fit: Fit) -> pd.Index:
    if fit.nodes is None:
        return pd.RangeIndex(len(fit.vertices.of_row))
    return pd.Index(fit.nodes, tupleize_cols=False)


def of_nodes(X: Any, fit: Fit) -> Any:
    """What `X` says of each node, in the fitted order. The graph's edges say nothing."""
    n_nodes = len(nodes := _nodes(fit))
    if is_network(X):
        frame = attribute_frame(X)
        is_reordered = (
            fit.nodes is not None and frame.index.is_unique and nodes.isin(frame.index).all()
        )
        if isinstance(X, Graph) and len(frame) == n_nodes:  # which has lost its names
            return frame.set_axis(nodes)
        return frame.reindex(nodes) if is_reordered else frame
    if X is None or holds_edges(X, fit):
        return pd.DataFrame(index=nodes)
    if fit.nodes is None or not isinstance(X, pd.DataFrame):
        return X
    for name in X.columns[:1]:
        if len(X) == n_nodes and nodes.isin(X[name]).all():
            X = X.set_index(name)
    if isinstance(X.index, pd.RangeIndex):  # which names nothing
        return X.set_axis(nodes) if len(X) == n_nodes else X
    return X.reindex(nodes) if X.index.is_unique and nodes.isin(X.index).any() else X


def holds_edges(X: Any, fit: Fit) -> bool:
    """Whether `X` is the fitted graph's matrix, or its table of edges."""
    nodes = _nodes(fit)
    shape = X.shape if sparse.issparse(X) else np.shape(X)
    if isinstance(X, pd.DataFrame) and shape[1] > 1:
        named = named_ends(list(X.columns))
        if (named or len(X) != len(nodes)) and X.iloc[:, [*(named or (0, 1))]].stack().isin(
            nodes
        ).all():
            return True
    return shape == (len(nodes),) * 2
