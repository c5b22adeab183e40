"""Regions of a profile."""

from contextlib import contextmanager
from typing import Iterator

from ._core import OpenRegion


@contextmanager
def region(name: str) -> Iterator[None]:
    """Names a `with` block, or each call of a function that it decorates.

    Regions nest, and appear in a Profiler, in Nsight, in rocprof and in Kokkos's tools.
    """
    opened = OpenRegion(name)
    try:
        yield
    finally:
        opened.end()
