"""A fitted model as a file: its parameters, rows, graph, tree and labels."""

from dataclasses import replace
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from chameleon import contracts
from chameleon.graph.structure import Geometry, Graph
from chameleon.graph.vertices import Rows, Vertices
from chameleon.preparation import Preparation
from chameleon.runtime.archive import Format, Sections
from chameleon.search.index import Edges
from chameleon.stages import Evidence, Input, Tree
from chameleon.storage.settings import STAGE_CLASSES, Settings


class ModelFileError(ValueError):
    """A saved model cannot be read."""


MODEL = Format("chameleon model", 1, ModelFileError, compressed=False)  # rows hardly shrink
_SETTINGS = Settings(STAGE_CLASSES)


def save_model(model: Any, path: str | Path) -> None:
    graph, tree, vertices = model.graph_, model._tree, model._vertices
    parameters = {name: getattr(model, name) for name in signature(type(model)).parameters}
    if isinstance(model.random_state, np.random.RandomState):
        parameters["random_state"] = model._seed
    facts = {
        "parameters": parameters,
        "stages": model.stages_,
        "timings": model.timings_,
        "input": model._data._asdict(),
        "seed": model._seed,
        "n_neighbors": model.n_neighbors_,
        "calibrated": tree.calibrated,
        "names": list(getattr(model, "feature_names_in_", [])),
    }
    sections: Sections = {
        "graph": {name: values for name, values in vars(graph).items() if name != "geometry"},
        "tree": {"parts": tree.parts, "linkage": tree.linkage},
        "labels": {"rows": model.labels_, "vertices": model._vertex_labels},
        "vertices": {"of_row": vertices.of_row},
    }
    if tree.evidence:
        sections["evidence"] = tree.evidence._asdict()
    if geometry := graph.geometry:
        sections["geometry"] = geometry._asdict()
        sections["bridges"] = sections["geometry"].pop("bridges")._asdict()
    if rows := model._rows:
        facts["probes"], sections["rows"] = rows.probes, _arrays_of(rows.values)
        sections["vertices"] |= {} if rows.weights is None else {"weights": rows.weights}
    if preparation := model.preparation_:
        facts["preparation"], sections["preparation"] = preparation.stored()
    MODEL.write(path, {"facts": _SETTINGS.to_json(facts)}, sections)


def load_model(cls: type, path: str | Path) -> Any:
    with MODEL.reading(path) as (header, sections):
        facts = _SETTINGS.from_json(header["facts"])
        model, data = cls(**facts["parameters"]), Input(**facts["input"])
        graph = contracts.checked_graph(_graph_of(sections), data.n_vertices)
        tree = contracts.checked_tree(Tree(**sections["tree"]), graph)
        evidence = Evidence(**sections["evidence"]) if "evidence" in sections else None
        tree = tree._replace(calibrated=facts["calibrated"], evidence=evidence)
        of_row, rows = sections["vertices"]["of_row"], None
        vertices = Vertices(None, None, of_row, graph.n_vertices, data.n_rows)
        if "rows" in sections:
            weights = sections["vertices"].get("weights")
            values = _matrix_of(sections["rows"])
            rows = Rows(values, weights, data.metric, model.metric_params, facts["probes"])
            # Another release may number the vertices differently.
            found = rows.vertices()
            numbers = np.empty(found.count, np.int32)
            numbers[found.of_row[rows.weighty()]] = of_row[rows.weighty()]
            vertices = replace(found, of_row=of_row, count=graph.n_vertices, numbers=numbers)
        labels, k = sections["labels"]["vertices"], facts["n_neighbors"]
        model._keep(rows, vertices, graph, k, tree, labels, data, facts["seed"])
        model.labels_ = sections["labels"]["rows"]
        model.stages_, model.timings_ = facts["stages"], facts["timings"]
        model.n_features_in_ = rows.values.shape[1] if rows else graph.n_vertices
        if facts["names"]:
            model.feature_names_in_ = np.array(facts["names"], object)
        if "preparation" in facts:
            model.preparation_ = Preparation(**facts["preparation"], **sections["preparation"])
        return model


def _graph_of(sections: Sections) -> Graph:
    if "geometry" not in sections:
        return Graph(**sections["graph"], geometry=None)
    values: Any = {name: a if a.ndim else a.item() for name, a in sections["geometry"].items()}
    geometry = Geometry(**values, bridges=Edges(**sections["bridges"]))
    return Graph(**sections["graph"], geometry=geometry)


def _arrays_of(matrix: Any) -> dict[str, Any]:
    if not sparse.issparse(matrix):
        return {"dense": matrix}
    rows = sparse.csr_array(matrix)
    return {
        name: np.asarray(getattr(rows, name)) for name in ("data", "indices", "indptr", "shape")
    }


def _matrix_of(arrays: dict[str, Any]) -> Any:
    if "dense" in arrays:
        return arrays["dense"]
    parts = arrays["data"], arrays["indices"], arrays["indptr"]
    matrix = sparse.csr_array(parts, shape=tuple(arrays["shape"]))
    matrix.check_format()
    return matrix
