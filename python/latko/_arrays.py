"""The steps on the host by which fields become arrays, and arrays fields."""

import math
import os
from typing import Any, Sequence

import numpy as np
from numpy.typing import NDArray

from ._core import Ranks
from ._errors import InputError


def shape_of(array: Any) -> list[int]:
    if not hasattr(array, "shape") or not hasattr(array, "dtype"):
        raise TypeError(f"an array of NumPy, CuPy or PyTorch is needed, not {type(array).__name__}")
    return list(array.shape)


def host_block(array: Any, block: tuple[slice, ...], ranks: Ranks) -> NDArray[Any]:
    """That part of the array, without gaps and in this machine's byte order.

    An empty `block` means that the array is this rank's alone.
    """
    values = np.asarray(array[block])
    if values.dtype.name not in ("complex128", "complex64"):
        raise TypeError(f"the array must hold complex128 or complex64, not {values.dtype}")
    require_same_on_all(np.asarray(array) if block else np.zeros(0), ranks,
                        "the ranks have different arrays; give each the whole lattice, "
                        "or each its own block")
    return np.require(values, values.dtype.name, ["C_CONTIGUOUS", "ALIGNED"])


def gather(own: NDArray[Any], shape: Sequence[int], block: tuple[slice, ...],
           ranks: Ranks) -> NDArray[Any]:
    """The whole array, of which each rank has one block. The elements are of 64-bit reals."""
    size = math.prod(shape) * own.itemsize
    # Linux would grant the memory, and then kill the process that touches it.
    too_large = np.array([size > os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")], float)
    ranks.sum(too_large)
    if too_large[0] > 0:
        raise InputError(f"the whole takes {size / 1e9:.0f} GB on each rank; "
                         "give local=True for this rank's part")
    whole = np.zeros(shape, own.dtype)
    whole[block] = own
    ranks.sum(whole.view(np.float64))
    return whole


def concatenate(own: NDArray[Any], ranks: Ranks) -> NDArray[Any]:
    """The lists of all ranks, end to end."""
    counts = gather(np.array([len(own)], float), [ranks.size],
                    (slice(ranks.rank, ranks.rank + 1),), ranks).astype(np.int64)
    first = int(counts[:ranks.rank].sum())
    wide = own.astype(np.result_type(own.dtype, np.float64), copy=False)
    whole = gather(wide, [int(counts.sum())], (slice(first, first + len(own)),), ranks)
    return whole.astype(own.dtype, copy=False)


def require_same_on_all(values: NDArray[Any], ranks: Ranks, complaint: str) -> None:
    """Compares two sums, which rounding in how the ranks made their copies cannot change."""
    if ranks.size == 1:
        return
    flat = values.ravel()
    own = np.array([np.abs(flat).sum(dtype=float), np.cos(np.arange(flat.size)) @ flat], complex)
    sums = concatenate(own, ranks).reshape(-1, 2)
    half_the_digits = float(np.finfo(values.dtype).eps) ** 0.5 * np.nan_to_num(sums[0, 0].real)
    if not np.allclose(sums, sums[0], rtol=0, atol=half_the_digits, equal_nan=True):
        raise InputError(complaint)
