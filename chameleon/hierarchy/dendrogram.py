"""The tree over the rows, of which every level is a cut.

Merges are listed from the bottom as pairs of rows, one from each side, and named at the end.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from chameleon.graph.groups import contract, find_root, linked_groups
from chameleon.graph.labellings import label_of_groups, meet
from chameleon.graph.structure import Graph
from chameleon.merging.linkage import without_ties
from chameleon.runtime.arrays import Csr, Floats, Ints
from chameleon.runtime.kernels import lean_kernel
from chameleon.runtime.threads import map_ranges
from chameleon.stages import Tree
from chameleon.survey import Survey
from chameleon.survey.consensus import average_linkage, togetherness

_ROWS_PER_TASK = 16_384
_CROWD = 32  # groups that choose one hub; joining it one by one would make the tree too deep
_PEERS = 0.3  # in log effective counts
_MOST_VOTED = 5000  # atoms; memory grows with their square


def dendrogram(
    graph: Graph, tree: Tree, survey: Survey | None, levels: Sequence[Ints], vertex_of_row: Ints
) -> Floats:
    """`levels` label the vertices, coarse to fine. Noise is the last branch to join.

    So are the rows without values, whose vertex is one past the last.
    """
    is_noise = levels[0] < 0
    strata = [each + 1 for each in reversed(levels)]
    strata += [is_noise.astype(np.int32), np.zeros(len(is_noise), np.int32)]
    atoms, guide = _voted_guide(survey, strata) or _tree_guide(tree, strata[0])
    leaders = label_of_groups(atoms, np.arange(graph.n_vertices))
    between = _along(guide, [label_of_groups(atoms, each) for each in strata])
    nowhere = graph.n_vertices
    of_vertices = [
        *_within(graph, atoms),
        *([[nowhere, vertex]] for vertex in np.flatnonzero(is_noise)[:1]),
        *(leaders[pairs] for pairs in between),
        [[nowhere, 0]],
    ]
    # The rows come first among the things that merge, and each is tied to its vertex.
    n_rows = len(vertex_of_row)
    equal = list(_in_rounds(vertex_of_row))
    pairs = [*equal, np.c_[np.arange(n_rows), n_rows + vertex_of_row]]
    pairs += [n_rows + np.asarray(each) for each in of_vertices]
    linkage, sizes = np.empty((n_rows - 1, 4)), np.r_[np.ones(n_rows), np.zeros(nowhere + 1)]
    roots = np.arange(len(sizes))
    _name(np.concatenate(pairs).astype(np.int64), roots, roots.copy(), sizes, linkage)
    n_equal = sum(map(len, equal))
    linkage[:n_equal, 2] = 0
    linkage[n_equal:, 2] = np.sqrt(linkage[n_equal:, 2] / (n_rows * (n_rows - 1) / 2 or 1))
    linkage[n_equal:] = without_ties(linkage[n_equal:])
    return linkage


def _voted_guide(survey: Survey | None, strata: list[Ints]) -> tuple[Ints, Ints] | None:
    """Atoms that no level divides, and their merges by how often proposals of any count agree."""
    if survey is None:
        return None
    groups, scales = survey.sketch.of_vertex, survey.scales
    if (atoms := meet(groups, strata[0])).max() >= _MOST_VOTED:
        return None
    peers = np.exp(-(((scales[:, None] - scales) / _PEERS) ** 2) / 2)
    leads = survey.ratings - peers @ survey.ratings / peers.sum(axis=1)
    votes = np.exp(np.clip(leads / survey.constants.temperature, -2, 2))
    proposed = np.ascontiguousarray(survey.proposals.labels[:, label_of_groups(atoms, groups)])
    together = togetherness(proposed, votes)
    for labels in (label_of_groups(atoms, each) for each in strata):
        together += labels[:, None] == labels
    return atoms, average_linkage(together, np.bincount(atoms, survey.graph.vertex_weights))[0]


def _tree_guide(tree: Tree, finest: Ints) -> tuple[Ints, Ints]:
    """The same by the merger's tree. The pieces of a divided part come together first."""
    atoms = meet(tree.parts, finest)
    parts = label_of_groups(atoms, tree.parts)
    nodes = label_of_groups(parts, np.arange(len(parts))).tolist()
    pairs = [(nodes[part], atom) for atom, part in enumerate(parts.tolist()) if nodes[part] != atom]
    for first, second in tree.linkage[:, :2].astype(int).tolist():
        pairs.append((nodes[first], nodes[second]))
        nodes.append(nodes[first])
    return atoms, np.array(pairs, np.int64).reshape(-1, 2)


def _along(guide: Ints, strata: list[Ints]) -> Iterator[Ints]:
    """For each stratum, the guide's (kept, dropped) merges as they fall within its clusters.

    A cluster of the stratum below stands where most of its atoms meet.
    """
    guide_pairs = guide.tolist()
    standing = set(range(len(guide) + 1))
    for stratum in strata:
        held = [
            {label: atom} if atom in standing else {} for atom, label in enumerate(stratum.tolist())
        ]
        sizes, pairs = [1] * len(held), []
        for kept, dropped in guide_pairs:
            fewer, more = sorted((held[kept], held[dropped]), key=len)
            for label, atom in fewer.items():
                if (other := more.setdefault(label, atom)) != atom:
                    pairs.append((other, atom))
                    more[label] = other if sizes[other] >= sizes[atom] else atom
                    sizes[more[label]] = sizes[other] + sizes[atom]
            held[kept], root = more, kept
        standing = set(held[root].values()) if guide_pairs else standing
        yield np.array(pairs, np.int64).reshape(-1, 2)


def _within(graph: Graph, atoms: Ints) -> Iterator[Ints]:
    """In rounds, each group joins the one of its atom that it is most tied to for their sizes."""
    leaders = np.arange(graph.n_vertices)
    while True:
        links, ties = _closest(graph, atoms)
        if not len(linked := np.flatnonzero(links >= 0)):
            break
        linked = linked[np.argsort(-ties[linked])]
        crowd = linked[np.bincount(links[linked])[links[linked]] > _CROWD]
        for pairs in _in_rounds(links[crowd]) if len(crowd) else ():
            yield leaders[crowd[pairs]]
        yield np.c_[leaders[linked], leaders[links[linked]]]
        groups = linked_groups(links)
        graph = contract(graph, groups)
        atoms, leaders = label_of_groups(groups, atoms), label_of_groups(groups, leaders)
    for pairs in _in_rounds(atoms):  # pieces of an atom that no edge joins
        yield leaders[pairs]


def _closest(graph: Graph, atoms: Ints) -> tuple[Ints, Floats]:
    links, ties = np.full(graph.n_vertices, -1, np.int32), np.zeros(graph.n_vertices)
    map_ranges(
        lambda start, stop: _choose(
            graph.csr, graph.vertex_weights, atoms, start, stop, links, ties
        ),
        graph.n_vertices,
        _ROWS_PER_TASK,
    )
    return links, ties


def _in_rounds(groups: Ints) -> Iterator[Ints]:
    """Merges that join each group's members as a balanced tree, which plots need to be shallow."""
    members = np.flatnonzero(np.bincount(groups)[groups] > 1)
    members = members[np.argsort(groups[members], kind="stable")]
    ranks = np.arange(len(members)) - groups[members].searchsorted(groups[members])
    while ranks.any():
        odd = np.flatnonzero(ranks % 2)
        yield np.c_[members[odd - 1], members[odd]]
        members, ranks = np.delete(members, odd), np.delete(ranks, odd) // 2


@lean_kernel
def _choose(
    csr: Csr, masses: Floats, atoms: Ints, start: int, stop: int, links: Ints, ties: Floats
) -> None:
    indptr, indices, weights = csr
    for vertex in range(start, stop):
        for edge in range(indptr[vertex], indptr[vertex + 1]):
            other = indices[edge]
            tie = weights[edge] / (masses[vertex] * masses[other])
            if atoms[other] == atoms[vertex] and tie > ties[vertex]:
                links[vertex], ties[vertex] = other, tie


@lean_kernel
def _name(pairs: Ints, roots: Ints, nodes: Ints, sizes: Floats, linkage: Floats) -> None:
    """Write SciPy's rows, with the pairs of rows that are together as heights.

    A merge within one cluster, or with one that holds no row, writes nothing.
    """
    step, together = 0, 0.0
    for position in range(len(pairs)):
        kept, dropped = find_root(roots, pairs[position, 0]), find_root(roots, pairs[position, 1])
        if kept == dropped:
            continue
        if sizes[kept] < sizes[dropped]:
            kept, dropped = dropped, kept
        roots[dropped] = kept
        if sizes[dropped]:
            together += sizes[kept] * sizes[dropped]
            sizes[kept] += sizes[dropped]
            linkage[step, 0] = min(nodes[kept], nodes[dropped])
            linkage[step, 1] = max(nodes[kept], nodes[dropped])
            linkage[step, 2], linkage[step, 3] = together, sizes[kept]
            nodes[kept] = len(linkage) + 1 + step
            step += 1
