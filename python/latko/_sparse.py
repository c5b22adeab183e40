"""The steps on the host by which SciPy's matrices become compressed rows, and back."""

from typing import Any, Sequence

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from ._arrays import concatenate, require_same_on_all
from ._core import Ranks
from ._errors import InputError

# The start of each row, and the column and the value of each entry.
Rows = tuple[NDArray[np.int64], NDArray[np.int32], NDArray[Any]]


def element_type(*dtypes: Any) -> Any:
    """The narrowest type of a BlockMatrix that holds all of these."""
    dtype = np.result_type(*dtypes)
    if dtype.kind not in "biufc" or not np.can_cast(dtype, np.complex128):
        raise TypeError(f"a BlockMatrix holds float32, float64 or complex128, not {dtype}")
    if dtype.kind == "c":
        return np.complex128
    return np.float32 if dtype.name == "float32" else np.float64


def as_rows(matrix: Any) -> Any:
    if not scipy.sparse.issparse(matrix) and not isinstance(matrix, np.ndarray):
        raise TypeError("a sparse matrix of SciPy or an array of NumPy is needed, "
                        f"not {type(matrix).__name__}")
    if matrix.ndim != 2:
        raise InputError(f"a matrix has the shape (rows, columns), not {matrix.shape}")
    if matrix.shape[1] > np.iinfo(np.int32).max:
        raise InputError(f"a matrix from SciPy cannot have {matrix.shape[1]} columns")
    rows = scipy.sparse.csr_array(matrix.astype(element_type(matrix.dtype), copy=False))
    rows.check_format()
    return rows


def own_arrays(matrix: Any, blocks: Sequence[int], local: bool, ranks: Ranks) -> Rows:
    """What this rank gives to the assembly: all that it has, or its share of the block rows."""
    starts = matrix.indptr.astype(np.int64)
    if not local and ranks.size > 1:
        for values in (matrix.data, matrix.data * matrix.indices.astype(matrix.dtype)):
            require_same_on_all(values, ranks,
                                "the ranks have different matrices; give each the whole one, "
                                "or give local=True if each has some of its blocks")
        edges = np.cumsum([0, *blocks])
        first, end = (edges[len(blocks) * rank // ranks.size]
                      for rank in (ranks.rank, ranks.rank + 1))
        starts = starts.clip(starts[first], starts[end])
    own = slice(starts[0], starts[-1])
    return (starts - starts[0], np.require(matrix.indices[own], np.int32, ["C", "W"]),
            np.require(matrix.data[own], None, ["C", "W"]))


def empty_arrays(rows: int, entries: int, dtype: Any) -> Rows:
    return np.empty(rows + 1, np.int64), np.empty(entries, np.int32), np.empty(entries, dtype)


def from_arrays(arrays: Rows, shape: tuple[int, int], local: bool, ranks: Ranks) -> Any:
    matrix = scipy.sparse.csr_array(arrays[::-1], shape=shape)
    matrix.eliminate_zeros()
    if local or ranks.size == 1:
        return matrix
    own = matrix.tocoo()
    values, rows, columns = (concatenate(part, ranks) for part in (own.data, own.row, own.col))
    return scipy.sparse.csr_array((values, (rows, columns)), shape=shape)


def vectors_as_rows(vectors: Any, columns: int, dtype: Any, ranks: Ranks) -> NDArray[Any]:
    """A vector, or the columns of an array, one after the other and in the product's type."""
    if scipy.sparse.issparse(vectors):
        raise TypeError("a sparse matrix must first go through BlockMatrix.from_scipy")
    x = np.asarray(vectors)
    if x.ndim not in (1, 2) or x.shape[0] != columns:
        raise InputError(f"the array has the shape {x.shape}, "
                         f"but must have ({columns},) or ({columns}, vectors)")
    rows = np.ascontiguousarray(x.T, element_type(x.dtype, dtype))
    require_same_on_all(rows, ranks, "the ranks have different vectors; give each the same")
    return rows
