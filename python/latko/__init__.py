"""Lattice QCD and block-sparse matrices on Kokkos.

    gauge = latko.read_gauge("su3_a.nersc")
    dirac = latko.Dirac(gauge, action="clover", mass=0.1, csw=1.5)
    pion = latko.pion_correlator(latko.solve(dirac, latko.point_sources(dirac)).x)

Under mpirun, all ranks make the same calls. docs/python.md of latko's source is the manual.
"""

from . import _core
from ._core import (
    ActionTerm, BlockMatrix, Copies, Density, DensitySolver, Dirac, EffectiveMasses,
    EnsembleFailure, EnsembleResult, Estimate, Field, FieldStrength, FixedGauge, Flow,
    GaugeField, GaugeSlices, Geometry, Kernel, LowModes, MatrixFunction, Multigrid,
    MultigridLevel, Phase, ProfileResult, Profiler, RunResult, Solution, Solver, SolverReport,
    Summary, SystemInfo, TimeSplit, Totals, Trajectory, Work, backend, baryon_correlator,
    chebyshev_expansion, chebyshev_series, condensate_samples, density_matrix, effective_masses,
    estimate_mean, exponential, fermion_action, field_strength, fix_gauge, gauge_action,
    hisq_links, inverse, inverse_square_root, kinetic_energy, link_trace, low_modes,
    meson_correlator, midpoint_correlator, move_links, multiply, noise_sources, pion_correlator,
    plaquette, point_sources, polyakov_loop, profile, random_gauge, random_momenta, rank,
    rank_count, read_gauge, read_low_modes, read_matrix, read_spinors, rectangle, sign,
    smear_quarks, solve, solve_masses, square_root, stout_smear, system_info, wall_sources,
    wilson_flow, wilson_loops, write_gauge, write_matrix, write_spinors, z2_sources,
)
from ._errors import ConvergenceError, Error, InputError
from ._regions import region
from ._runs import hmc, measure, measure_ensemble

__version__ = _core.version
__all__ = [
    "ActionTerm", "BlockMatrix", "ConvergenceError", "Copies", "Density", "DensitySolver",
    "Dirac", "EffectiveMasses", "EnsembleFailure", "EnsembleResult", "Error", "Estimate",
    "Field", "FieldStrength", "FixedGauge", "Flow", "GaugeField", "GaugeSlices", "Geometry",
    "InputError", "Kernel", "LowModes", "MatrixFunction", "Multigrid", "MultigridLevel",
    "Phase", "ProfileResult", "Profiler", "RunResult", "Solution", "Solver", "SolverReport",
    "Summary", "SystemInfo", "TimeSplit", "Totals", "Trajectory", "Work", "backend",
    "baryon_correlator", "chebyshev_expansion", "chebyshev_series", "condensate_samples",
    "density_matrix", "effective_masses", "estimate_mean", "exponential", "fermion_action",
    "field_strength", "fix_gauge", "gauge_action", "hisq_links", "hmc", "inverse",
    "inverse_square_root", "kinetic_energy", "link_trace", "low_modes", "measure",
    "measure_ensemble", "meson_correlator", "midpoint_correlator", "move_links", "multiply",
    "noise_sources", "pion_correlator", "plaquette", "point_sources", "polyakov_loop",
    "profile", "random_gauge", "random_momenta", "rank", "rank_count", "read_gauge",
    "read_low_modes", "read_matrix", "read_spinors", "rectangle", "region", "sign",
    "smear_quarks", "solve", "solve_masses", "square_root", "stout_smear", "system_info",
    "wall_sources", "wilson_flow", "wilson_loops", "write_gauge", "write_matrix",
    "write_spinors", "z2_sources",
]
