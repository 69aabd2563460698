"""Tells marks that group thousands from decimal marks."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from chameleon.runtime.arrays import Floats
from chameleon.tables import arrow

_BELOW_A_MILLION = r"^[-+]?(\d{1,3}|[1-9]\d{0,2}\.\d{3})$"
_CODES_FOR_MISSING = (99, 999)


def ungrouped(text: pa.ChunkedArray, decimal: str) -> pa.ChunkedArray:
    """The cells without the other mark, wherever it stands between groups of three digits."""
    mark = "," if decimal == "." else "."
    pattern = rf"^[-+]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{decimal}]\d*)?$"
    is_grouped = pc.match_substring_regex(text, pattern)
    return pc.if_else(is_grouped, pc.replace_substring(text, mark, ""), text)


def first_doubtful_point(text: pa.ChunkedArray, values: Floats) -> int | None:
    """The position of a cell like 1.070 in a column that also has the likes of 990.

    A writer of decimals either pads all numbers or none, and its whole ones are of the same size
    as the rest.
    """
    sizes = np.abs(values)
    is_telling = (sizes >= 10) & (sizes == sizes.round())
    if not is_telling.any() or sizes.max() >= 1000:  # clears most columns without their text
        return None
    has_point = arrow.to_numpy(pc.find_substring(text, ".")) >= 0
    whole = sizes[is_telling & ~has_point & ~np.isin(sizes, _CODES_FOR_MISSING)]
    if not len(whole) or not has_point.any():
        return None
    if not pc.all(pc.match_substring_regex(text, _BELOW_A_MILLION)).as_py():
        return None
    is_padded = pc.any(pc.match_substring_regex(text, r"\.\d\d0$")).as_py()
    if is_padded or np.median(whole) > 10 * np.median(sizes[has_point]):
        return int(has_point.argmax())
    return None
