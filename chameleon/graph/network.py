"""A given graph in any of its forms, as named nodes and a matrix of their ties."""

import sys
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from chameleon.graph.edge_names import named_ends, weight_among
from chameleon.graph.exchange import from_scipy
from chameleon.graph.structure import SEVERED, Graph
from chameleon.runtime.arrays import Floats, Ints

if TYPE_CHECKING:
    import networkx
    import pandas as pd

AUTO = "auto"
Columns = Mapping[Hashable, Any]  # values by name; None where there is none

_ADVICE = 'name it, or None for no weights, as in metric_params={"weight": None}'


@dataclass(frozen=True, eq=False)
class Network:
    adjacency: Any
    nodes: np.ndarray | None = None  # their names, unless they are just numbered from 0
    attributes: Callable[[], Columns] = dict  # of the nodes; gathered only for a description
    masses: Floats | None = None


def is_network(X: object) -> bool:
    """Whether this can only be a graph, whatever the metric."""
    return isinstance(X, Network | Graph) or _is_from("networkx", X) or _is_from("igraph", X)


def _is_from(library: str, X: object) -> bool:
    """Whoever holds such a graph has imported its library already, so it is not imported here."""
    module = sys.modules.get(library)
    return module is not None and isinstance(X, module.Graph)


def as_network(X: Any, settings: Mapping[str, Any] | None = None) -> Network:
    """From a graph object, a frame of edges, or a square matrix; `settings` are `metric_params`."""
    settings = settings or {}
    if unknown := settings.keys() - {"source", "target", "weight"}:
        raise ValueError(f"a graph's metric_params are source, target and weight; got {unknown}")
    if isinstance(X, Network):
        return X
    if isinstance(X, Graph):
        return Network(ties_of(X), masses=X.vertex_weights)
    if _is_from("networkx", X):
        return of_networkx(X, settings.get("weight", AUTO))
    if _is_from("igraph", X):
        return _of_igraph(X, settings.get("weight", AUTO))
    return _of_frame(X, settings) if hasattr(X, "iloc") else Network(X)


def ties_of(graph: Graph) -> sparse.csr_array:
    """The weights, without the bridges that only keep the graph connected."""
    ties = graph.to_scipy()
    ties.data[ties.data < SEVERED] = 0
    ties.eliminate_zeros()
    return ties


def of_edges(
    nodes: np.ndarray,
    ends: Ints,
    weights: Sequence[Any] | Floats | None,
    attributes: Callable[[], Columns] = dict,
    place: Callable[[int], str] = lambda edge: "",
) -> Network:
    """`ends` has two positions in `nodes` for each edge. `place` opens a message about an edge."""
    if not len(nodes):
        raise ValueError("the graph has no nodes")
    values = np.ones(len(ends)) if weights is None else _as_numbers(weights)
    if weights is not None and (is_bad := ~np.isfinite(values) | (values < 0)).any():
        edge = int(is_bad.argmax())
        (source, target), given = nodes[ends[edge]].tolist(), weights[edge]
        is_missing = given is None or (isinstance(given, float) and np.isnan(given))
        raise ValueError(
            f"{place(edge)}the edge from {source!r} to {target!r} has "
            f"{'no weight' if is_missing else f'the weight {given}'}; weights are similarities, "
            "finite and not negative"
        )
    return Network(sparse.coo_array((values, tuple(ends.T)), (len(nodes),) * 2), nodes, attributes)


def _as_numbers(values: Any) -> Floats:
    """NaN for whatever is no number."""
    try:
        return np.asarray(values, np.float64).reshape(len(values))
    except (TypeError, ValueError):
        return np.array([_as_number(value) for value in values])


def _as_number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return np.nan


def as_names(nodes: Iterable[Hashable]) -> np.ndarray:
    """One entry for each node, even if nodes are tuples."""
    return np.fromiter(nodes, object)


def columns_of_records(records: Sequence[Mapping[Hashable, Any]]) -> Columns:
    names = dict.fromkeys(name for record in records for name in record)
    return {name: [record.get(name) for record in records] for name in names}


def weights_in(columns: Columns, weight: Hashable, advice: str = _ADVICE) -> Sequence[Any] | None:
    """The values of the edges' attribute that is named, or found under `AUTO`."""
    if weight == AUTO:
        numeric = [name for name, values in columns.items() if _holds_numbers(values)]
        weight = weight_among(list(columns), numeric, advice)
    if weight is not None and weight not in columns:
        raise ValueError(f"the edges have no {weight!r}, only {list(columns)}; {advice}")
    return None if weight is None else columns[weight]


def _holds_numbers(values: Sequence[Any]) -> bool:
    first = next((value for value in values if value is not None), None)
    return isinstance(first, Real) and not isinstance(first, bool)


def of_networkx(graph: "networkx.Graph", weight: Hashable, advice: str = _ADVICE) -> Network:
    places, edges = {node: at for at, node in enumerate(graph)}, graph.edges(data=True)
    ends = np.fromiter((places[end] for edge in edges for end in edge[:2]), np.int32).reshape(-1, 2)
    records = [record for _, _, record in edges]
    columns = dict(columns_of_records(records))
    # By networkx's own rule an edge without `weight` weighs 1. GraphML can declare other defaults.
    for name, default in ({"weight": 1} | graph.graph.get("edge_default", {})).items():
        if name in columns or name == weight:
            columns[name] = [record.get(name, default) for record in records]
    weights = weights_in(columns, weight, advice)
    return of_edges(as_names(graph), ends, weights, lambda: node_attributes(graph))


def _of_igraph(graph: Any, weight: Hashable) -> Network:
    weights = weights_in({name: graph.es[name] for name in graph.es.attributes()}, weight)
    ends = np.array(graph.get_edgelist(), np.int32).reshape(-1, 2)
    return of_edges(node_names(graph), ends, weights, lambda: node_attributes(graph))


def node_names(graph: Any) -> np.ndarray:
    """Of anything that `is_network`, without a look at its edges."""
    if _is_from("networkx", graph):
        return as_names(graph)
    if _is_from("igraph", graph):
        is_named = "name" in graph.vs.attributes()
        return as_names(graph.vs["name"]) if is_named else np.arange(graph.vcount())
    if isinstance(graph, Graph):
        return np.arange(graph.n_vertices)
    return np.arange(graph.adjacency.shape[0]) if graph.nodes is None else graph.nodes


def node_attributes(graph: Any) -> Columns:
    """Of anything that `is_network`."""
    if _is_from("networkx", graph):
        return columns_of_records([record for _, record in graph.nodes(data=True)])
    if _is_from("igraph", graph):
        return {name: graph.vs[name] for name in graph.vs.attributes()}
    return graph.attributes() if isinstance(graph, Network) else {}


def _of_frame(frame: "pd.DataFrame", settings: Mapping[str, Any]) -> Network:
    import pandas as pd

    names, numbers = list(frame.columns), frame.select_dtypes(["number", "bool"])
    if settings.keys() & {"source", "target"}:
        pair = [settings.get(end, end) for end in ("source", "target")]
    elif (found := named_ends(names)) or numbers.shape != (len(frame), len(frame)):
        pair = [names[at] for at in found] if found else names[:2]
    else:
        square = numbers[frame.index] if set(numbers) == set(frame.index) else numbers
        return Network(square.to_numpy(np.float64, na_value=np.nan), as_names(frame.index))
    if len(pair) < 2 or not set(pair) <= set(names):
        raise ValueError(f"a table of edges needs two columns of nodes; got {pair} among {names}")
    codes, nodes = pd.factorize(frame[pair].to_numpy().ravel())
    if codes.min(initial=0) < 0:
        raise ValueError(f"row {frame.index[codes.argmin() // 2]}: an end of the edge is missing")
    others = {name: frame[name].to_numpy() for name in names if name not in pair}
    weights = weights_in(others, settings.get("weight", AUTO))
    return of_edges(
        nodes, codes.reshape(-1, 2), weights, place=lambda edge: f"row {frame.index[edge]}: "
    )


def from_networkx(
    network: "networkx.Graph", vertex_weights: Floats | None = None, weight: str | None = AUTO
) -> Graph:
    """As `from_scipy`, for a networkx graph. Parallel edges add up.

    Parameters
    ----------
    network : networkx graph
        Its i-th node becomes vertex i.
    vertex_weights : ndarray of shape (n_vertices,), optional
        Positive; only their ratios matter. By default all are equal.
    weight : str or None
        The edge attribute that holds the similarity. By default it is `weight` in any letter case,
        or else the only one that holds measurements.
    """
    advice = "name it with weight=, or pass weight=None"
    return from_scipy(of_networkx(network, weight, advice).adjacency, vertex_weights)


def to_networkx(graph: Graph) -> "networkx.Graph":
    """A copy whose nodes are the vertex numbers. Nodes, edges and bridges have a `weight`."""
    import networkx

    network = networkx.from_scipy_sparse_array(graph.to_scipy())
    networkx.set_node_attributes(network, dict(enumerate(graph.vertex_weights.tolist())), "weight")
    return network
