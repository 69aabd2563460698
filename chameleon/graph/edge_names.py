"""What the names of an edge's columns or attributes say: which are its ends, and its weight."""

import re
from collections.abc import Hashable, Sequence

_ENDS = (("source", "target"), ("from", "to"), ("src", "dst"), ("src", "dest"))
_NUMBERED_END = re.compile(r"(node|vertex)(id)?[12ab]")
_FILLER = re.compile(r"node|vertex|name|id|[\W_]")
_DISTANCE = re.compile(r"(.*[\W_])?(dist(ance)?|len(gth)?|cost)([\W_].*)?", re.IGNORECASE)


def named_ends(names: Sequence[Hashable]) -> tuple[int, int] | None:
    """The positions of two columns such as Source and Target, or node1 and node2."""
    lowered = [str(name).lower() for name in names]
    places = {_FILLER.sub("", name): at for at, name in reversed([*enumerate(lowered)])}
    for source, target in _ENDS:
        if source in places and target in places:
            return places[source], places[target]
    plain = [re.sub(r"[\W_]", "", name) for name in lowered]
    numbered = [at for at, name in enumerate(plain) if _NUMBERED_END.fullmatch(name)]
    return (numbered[0], numbered[1]) if len(numbered) == 2 else None


def is_weight(name: Hashable) -> bool:
    return str(name).lower() in ("weight", "weights")


def is_measurement(name: Hashable) -> bool:
    """Whether numbers under this name are more than ids or times."""
    from chameleon.tables.features import role_of  # only now, as it imports Arrow

    return role_of(str(name)) is None


def weight_among(names: Sequence[Hashable], numeric: Sequence[Hashable], advice: str) -> Hashable:
    """The one that is called weight, or else the only measurement; None if there is none."""
    if "weight" in names:
        return "weight"
    found = [*filter(is_weight, names)] or [*filter(is_measurement, numeric)]
    if len(found) > 1:
        listing = ", ".join(map(repr, found))
        raise ValueError(f"any of {listing} may be the edges' weight; {advice}")
    if found and _DISTANCE.fullmatch(str(found[0])):
        raise ValueError(
            f"{found[0]!r} is named like a distance, but a weight is larger for a closer tie; "
            f"{advice}"
        )
    return found[0] if found else None
