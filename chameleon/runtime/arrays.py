"""Names for the kinds of array that pass between stages."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Floats: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[Any]
Csr: TypeAlias = tuple[Ints, Ints, Floats]  # a graph's indptr, indices and weights
