"""Kernels that walk the kd-tree with a packet of nearby queries, one query to a vector lane.

A cost is the sum of `|difference| ** p` over the columns, or the greatest difference if `p` is
infinite. `p=None` means 2, and compiles kernels free of the other cases.
"""

from typing import NamedTuple

import numpy as np

from chameleon.runtime import lanes
from chameleon.runtime.arrays import Floats, Ints
from chameleon.runtime.kernels import inlined, kernel, lean_kernel
from chameleon.runtime.lanes import WIDTH, Lanes
from chameleon.search.kdtree_build import MAX_DEPTH, KdTree
from chameleon.search.keys import MAX_COST, VERTEX_MASK

_DESCENTS = 64
_SHORT_LIST = 16  # keys; a needless pass over so few costs less than a branch to avoid it


class Foreign(NamedTuple):
    """Limits a walk to vertices of other components than the query's, that beat a bound.

    Queries may share a bound, and lower it as they find vertices. Threads may race there: every
    value that is written is a valid bound.
    """

    components: Ints  # of the vertices
    node_components: Ints
    owners: Ints  # the component of each query
    bound_of_query: Ints
    bounds: Floats  # keys with all their vertex bits set, so that they never hide a tie


_NONE = np.empty(0, np.int32)
ANY_VERTEX = Foreign(_NONE, _NONE, _NONE, _NONE, np.empty(0))


@kernel
def _add_term(cost: Lanes, difference: Lanes, p: float | None) -> Lanes:
    if p is None:
        return lanes.multiply_add(difference, difference, cost)
    size = lanes.absolute(difference)
    if p == 1:
        return cost + size
    if p == np.inf:
        return lanes.maximum(cost, size)
    return cost + _raised(size, p)


@kernel
def _raised(size: Lanes, p: float) -> Lanes:
    if p != int(p):
        return lanes.power(size, lanes.spread(p))
    product = size
    for _ in range(1, int(p)):
        product = product * size
    return product


@inlined
def _keys(cost: Lanes, vertex: int) -> Lanes:
    return lanes.with_low_bits(lanes.minimum(cost, lanes.spread(MAX_COST)), VERTEX_MASK, vertex)


@inlined
def _beating(costs: Lanes, first: int, key: float) -> int:
    """A bit for each cost that could beat `key`, if no vertex is below `first`."""
    word = ((np.float64(key).view(np.int64) - first - 1) | VERTEX_MASK) - VERTEX_MASK // 2
    most = np.int64(word).view(np.float64) if key < MAX_COST / 2 else np.inf
    return ~lanes.less_bits(lanes.spread(most), costs)


@lean_kernel
def _costs(
    blocks: Floats, block: int, rows: Floats, a: int, b: int, p: float | None
) -> tuple[Lanes, Lanes]:
    """From two rows to a block of points, which has a row of lanes for each column.

    Two share each load and keep the adders busy; more would not fit in AVX2's registers.
    """
    from_a = from_b = lanes.spread(0.0)
    n_columns = rows.shape[1]
    for column in range(n_columns):
        position = lanes.load(blocks, block * n_columns + column)
        from_a = _add_term(from_a, position - lanes.spread(rows[np.uint64(a), column]), p)
        from_b = _add_term(from_b, position - lanes.spread(rows[np.uint64(b), column]), p)
    return from_a, from_b


def walk(
    tree: KdTree, p: float | None, queries: Floats, homes: Ints, keys: Floats, foreign: Foreign
) -> None:
    """Fill each row of `keys` with a query's nearest vertices, starting at its leaf in `homes`."""
    k = keys.shape[1]
    rows = lanes.aligned_rows(k + queries.shape[1] + 1)
    seeds, stack = np.empty(WIDTH, np.int64), np.empty(MAX_DEPTH + WIDTH, np.int64)
    _walk(tree, p, queries, homes, keys, foreign, (rows[:k], rows[k:], seeds, stack))


@lean_kernel
def _walk(
    tree: KdTree,
    p: float | None,
    queries: Floats,
    homes: Ints,
    keys: Floats,
    foreign: Foreign,
    scratch: tuple[Floats, Floats, Ints, Ints],
) -> None:
    best, packet, seeds, stack = scratch  # the packet's last row holds the queries' components
    components, node_components, owners, bound_of_query, bounds = foreign
    points, leaves, starts, stops, rights, axes, lows, highs = tree
    n_columns, k, foreign_only = points.shape[1], keys.shape[1], len(components) > 0
    only = int(np.int64(0))  # the packet's block; a literal would compile `_costs` twice

    for head in range(0, len(queries), WIDTH):
        size = min(WIDTH, len(queries) - head)
        for slot in range(k):
            lanes.store(best, slot, lanes.spread(np.inf))

        # The rest of the tree hangs off the path down to one home leaf, the nearest part last.
        node, depth, n_seeds, home = 0, 0, 0, homes[head + size // 2]
        while node != home:
            left, right = node + 1, rights[node]
            node = left + (home >= right) * (right - left)
            stack[depth] = left + right - node
            depth += 1
        for lane in range(WIDTH):
            query = head + min(lane, size - 1)
            for column in range(n_columns):
                packet[column, lane] = queries[query, column]
            if foreign_only:
                packet[n_columns, lane] = owners[query]
                best[0, lane] = bounds[bound_of_query[query]]
            if lane == 0 or homes[query] != seeds[n_seeds - 1]:
                seeds[n_seeds] = stack[depth + n_seeds] = homes[query]
                n_seeds += 1

        # The home leaves lie on top of the stack, so every lane has a tight bound from the outset.
        height, at_home = depth + n_seeds, True
        owner = lanes.load(packet, n_columns)
        while height:
            height -= 1
            node = stack[height]
            at_home &= height >= depth

            cost = lanes.spread(0.0)
            for column in range(n_columns):
                position = lanes.load(packet, column)
                inside = lanes.maximum(position, lanes.spread(lows[node, column]))
                inside = lanes.minimum(inside, lanes.spread(highs[node, column]))
                cost = _add_term(cost, position - inside, p)
            key = _keys(cost, starts[node])
            if foreign_only:
                key = lanes.infinite_where_equal(key, owner, lanes.spread(node_components[node]))
            reaching = lanes.less_bits(key, lanes.load(best, k - 1)) & (1 << size) - 1
            if not reaching:
                continue

            if rights[node]:
                near, far, axis = node + 1, rights[node], axes[node]
                if packet[axis, WIDTH // 2] > highs[near, axis]:
                    near, far = far, near
                stack[height], stack[height + 1] = far, near
                height += 2
                continue

            seed = 0
            while seed < n_seeds and seeds[seed] != node:
                seed += 1
            if seed < n_seeds and not at_home:
                continue

            # Few of the queries reach a leaf, so each that does takes all its vertices at once.
            first, wanted = starts[node], 0
            while reaching:
                a = lanes.lowest_bit(reaching)
                reaching &= reaching - 1
                b = lanes.lowest_bit(reaching) if reaching else a
                reaching &= reaching - 1
                from_a, from_b = _costs(leaves, first // WIDTH, queries, head + a, head + b, p)
                wanted |= _beating(from_a, first, best[k - 1, a])
                wanted |= _beating(from_b, first, best[k - 1, b])
            wanted &= (1 << stops[node] - first) - 1

            while wanted:
                vertex = first + lanes.lowest_bit(wanted)
                wanted &= wanted - 1
                key = _keys(_costs(packet, only, points, vertex, vertex, p)[0], vertex)
                if foreign_only:
                    key = lanes.infinite_where_equal(key, owner, lanes.spread(components[vertex]))
                if k > _SHORT_LIST and not lanes.any_less(key, lanes.load(best, k - 1)):
                    continue
                # Storing a plain minimum would compile to a masked store, which is slow in AVX2.
                before = lanes.spread(0.0)
                for slot in range(k):
                    held = lanes.load(best, slot)
                    lanes.store(best, slot, lanes.maximum(lanes.minimum(held, key), before))
                    before = held

        for lane in range(size):
            for slot in range(k):
                keys[head + lane, slot] = best[slot, lane]
        if foreign_only:
            for lane in range(size):
                word, shared = np.float64(best[0, lane]).view(np.int64), bound_of_query[head + lane]
                if word & VERTEX_MASK == VERTEX_MASK:  # still the bound
                    keys[head + lane, 0] = np.inf
                else:
                    bound = np.int64(word | VERTEX_MASK).view(np.float64)
                    bounds[shared] = min(bounds[shared], bound)


@lean_kernel
def find_homes(tree: KdTree, queries: Floats, homes: Ints) -> None:
    """Move each query from its node in `homes` down to the leaf that it falls in."""
    rights, axes, highs = tree.rights, tree.axes, tree.highs
    # Many descend side by side, so that their waits for memory overlap.
    for head in range(0, len(queries), _DESCENTS):
        descending = True
        while descending:
            descending = False
            for query in range(head, min(head + _DESCENTS, len(queries))):
                node = homes[query]
                if rights[node]:
                    left, axis = node + 1, axes[node]
                    goes_right = queries[query, axis] > highs[left, axis]
                    homes[query], descending = left + goes_right * (rights[node] - left), True
