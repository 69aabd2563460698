"""Names for the kinds of array that pass between stages."""

from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from scipy import sparse

Floats: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[Any]
Csr: TypeAlias = tuple[Ints, Ints, Floats]  # a graph's indptr, indices and weights
Matrix: TypeAlias = "NDArray[Any] | sparse.csr_array"
MatrixLike: TypeAlias = "ArrayLike | sparse.sparray | sparse.spmatrix"  # as a user may pass it
