"""The calls of call_cost.cpp, from Python. Usage: call_cost.py GAUGE_FILE"""

import sys
import timeit
from typing import Callable

import latko


def print_time(name: str, calls: int, call: Callable[[], object]) -> None:
    """The best of 20 rounds."""
    print(f"{name:8} {1e6 * min(timeit.repeat(call, number=calls, repeat=20)) / calls:10.2f} us")


dirac = latko.Dirac(latko.read_gauge(sys.argv[1]), action="clover", mass=0.1, csw=1.5)
sources = latko.point_sources(dirac)
one = sources[0]
solver = latko.Solver(dirac, 12)
print_time("rank", 1000, latko.rank)
print_time("norm2", 1000, one.norm2)
print_time("pion", 1000, lambda: latko.pion_correlator(one))
print_time("solve", 1, lambda: solver.solve(sources))
