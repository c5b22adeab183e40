"""
The compiled part of latko. The package itself has all its public names.
"""

from collections.abc import Callable, Sequence
import os
from typing import Any, overload

import mpi4py.MPI
import numpy
import numpy.typing
from numpy.typing import NDArray



version: str = '0.1.0'

backend: str = 'openmp'

class Ranks:
    """The ranks of a communicator, for the package's own use."""

    @property
    def rank(self) -> int:
        """This one."""

    @property
    def size(self) -> int:
        """How many there are."""

    def sum(self, values: numpy.typing.NDArray[numpy.float64]) -> None:
        """Sums over the ranks, in place."""

def rank(comm: mpi4py.MPI.Comm | None = None) -> int:
    """The number of this rank, from 0. Without mpirun it is 0."""

def rank_count(comm: mpi4py.MPI.Comm | None = None) -> int:
    """The number of ranks. Without mpirun it is 1."""

class SystemInfo:
    """The machine and the software that latko runs on."""

    def __repr__(self) -> str: ...

    @property
    def backend(self) -> str: ...

    @property
    def device(self) -> str: ...

    @property
    def cpu(self) -> str: ...

    @property
    def threads(self) -> int: ...

    @property
    def kokkos_version(self) -> str: ...

    @property
    def mpi_version(self) -> str: ...

    @property
    def compiler(self) -> str: ...

    @property
    def toolkit(self) -> str: ...

    @property
    def driver(self) -> str: ...

def system_info(comm: mpi4py.MPI.Comm | None = None) -> SystemInfo:
    """What this rank runs on."""

class Copies:
    """Copies or messages along one route."""

    def __repr__(self) -> str: ...

    @property
    def count(self) -> int: ...

    @property
    def bytes(self) -> int: ...

    @property
    def seconds(self) -> float: ...

class Work:
    """What some kernels did."""

    def __repr__(self) -> str: ...

    @property
    def launches(self) -> int: ...

    @property
    def flops(self) -> float: ...

    @property
    def bytes(self) -> float: ...

    @property
    def seconds(self) -> float: ...

class Totals:
    """
    What latko has done in this process. Only a Profiler times kernels and copies.
    """

    def __repr__(self) -> str: ...

    @property
    def all_kernels(self) -> Work: ...

    @property
    def host_to_device(self) -> Copies: ...

    @property
    def device_to_host(self) -> Copies: ...

    @property
    def device_to_device(self) -> Copies: ...

    @property
    def messages(self) -> Copies: ...

    @property
    def allocations(self) -> int: ...

    @property
    def device_bytes(self) -> int: ...

    @property
    def peak_device_bytes(self) -> int: ...

def profile() -> Totals:
    """The totals of this rank as they stand now. They are always on."""

class TimeSplit:
    """Where a region's seconds went."""

    def __repr__(self) -> str: ...

    @property
    def kernels(self) -> float: ...

    @property
    def copies(self) -> float: ...

    @property
    def mpi_wait(self) -> float: ...

    @property
    def io(self) -> float: ...

    @property
    def unaccounted(self) -> float: ...

class Phase:
    """All visits to a region by one path, with the regions within it."""

    def __repr__(self) -> str: ...

    @property
    def name(self) -> str: ...

    @property
    def path(self) -> str: ...

    @property
    def calls(self) -> int: ...

    @property
    def seconds(self) -> float: ...

    @property
    def split(self) -> TimeSplit: ...

class Kernel:
    """All launches of one kernel."""

    def __repr__(self) -> str: ...

    @property
    def name(self) -> str: ...

    @property
    def total(self) -> Work: ...

    @property
    def roofline_fraction(self) -> float: ...

class ProfileResult:
    """The profile of all ranks. print() shows its tables."""

    def __repr__(self) -> str: ...

    @property
    def phases(self) -> list[Phase]:
        """Depth first; the first is the whole."""

    @property
    def kernels(self) -> list[Kernel]:
        """The largest first."""

    @property
    def findings(self) -> list[str]: ...

    @property
    def host_to_device(self) -> Copies: ...

    @property
    def device_to_host(self) -> Copies: ...

    def __str__(self) -> str: ...

class Profiler:
    """
    Profiles a `with` block of this thread. With a folder, it writes its reports there.
    """

    def __init__(self, folder: str | os.PathLike | None = None, *, title: str = 'program', trace_region: str = '', trace_events: int = 100000, measure_ceilings: bool = True, comm: mpi4py.MPI.Comm | None = None) -> None: ...

    def __enter__(self) -> Profiler: ...

    def __exit__(self, type: Any | None, value: Any | None, traceback: Any | None) -> None: ...

    @property
    def result(self) -> ProfileResult:
        """What it found, after the block."""

    def __repr__(self) -> str: ...

class OpenRegion:
    """What latko.region holds."""

    def __init__(self, name: str) -> None: ...

    def end(self) -> None:
        """Leaves the region."""

class Geometry:
    """
    A lattice with even extents, in equal blocks for the ranks. All its tuples are in the order x, y, z, t.
    """

    def __init__(self, size: tuple[int, int, int, int], *, ranks: tuple[int, int, int, int] | None = None, comm: mpi4py.MPI.Comm | None = None) -> None: ...

    def __repr__(self) -> str: ...

    @property
    def size(self) -> tuple[int, int, int, int]: ...

    @property
    def ranks(self) -> tuple[int, int, int, int]:
        """How many share each axis."""

    @property
    def local_size(self) -> tuple[int, int, int, int]:
        """That of a rank's block."""

    @property
    def origin(self) -> tuple[int, int, int, int]:
        """This rank's first site."""

    def __eq__(self, other: object, /) -> bool: ...

    def __hash__(self) -> int: ...

class GaugeField:
    """
    The links of a gauge field, on the device. They never change: smearing gives a new field.
    """

    def __init__(self, geometry: Geometry, *, group: str = 'su3', boundary: str = 'periodic') -> None:
        """The unit field."""

    @staticmethod
    def from_array(array: Any, geometry: Geometry, *, group: str | None = None, boundary: str = 'periodic') -> GaugeField:
        """
        Copies a complex array [t, z, y, x, direction, row, column] of NumPy, CuPy or PyTorch, whose matrices must be in the group. By default that is SU(N).
        """

    @property
    def group(self) -> str:
        """As 'su3'."""

    @property
    def colors(self) -> int: ...

    @property
    def boundary(self) -> str:
        """In time: 'periodic' or 'open'."""

    @property
    def metadata(self) -> dict[str, str]:
        """What its file says, and how it has been smeared since."""

    def __repr__(self) -> str: ...

    @property
    def shape(self) -> tuple[int, ...]:
        """That of numpy()."""

    @property
    def local_shape(self) -> tuple[int, ...]:
        """That of this rank's block."""

    @property
    def geometry(self) -> Geometry:
        """The lattice that it is on."""

    def numpy(self, *, local: bool = False) -> NDArray[Any]:
        """
        A copy on the host, in the order of the HDF5 files. Every rank gets the whole lattice, or with `local` its own block.
        """

    def __array__(self, dtype: Any | None = None, copy: bool | None = None) -> NDArray[Any]: ...

    def __dlpack__(self, *, stream: Any | None = None, max_version: Any | None = None, dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> Any:
        """
        A copy of this rank's block that stays on the device, for torch.from_dlpack and its like.
        """

    def __dlpack_device__(self) -> tuple[int, int]: ...

def random_gauge(geometry: Geometry, *, group: str = 'su3', boundary: str = 'periodic', seed: int = 1) -> GaugeField:
    """Independent Haar-distributed links, the same on any number of ranks."""

def read_gauge(path: str | os.PathLike, *, size: tuple[int, int, int, int] | None = None, group: str | None = None, boundary: str | None = None, ranks: tuple[int, int, int, int] | None = None, comm: mpi4py.MPI.Comm | None = None) -> GaugeField:
    """
    Reads and checks a gauge file of any format. `size`, `group` and `boundary` stand in for what a file does not state.
    """

def write_gauge(path: str | os.PathLike, gauge: GaugeField, *, format: str | None = None, precision: str | None = None, overwrite: bool = False) -> None:
    """
    Writes a gauge file. By default the format is the one that the name ends in, as .nersc or .lime, or else HDF5.
    """

class Field:
    """
    A set of quark fields, or a matrix on each link, on the device. It never changes: arithmetic gives a new one.
    """

    @staticmethod
    def from_array(array: Any, dirac: Dirac) -> Field:
        """
        Copies a complex array [vector, t, z, y, x, spin, colour] of NumPy, CuPy or PyTorch, for this operator. A fifth dimension comes before spin.
        """

    def __len__(self) -> int: ...

    @overload
    def __getitem__(self, index: int) -> Field:
        """A set of one vector, without a copy."""

    @overload
    def __getitem__(self, index: slice) -> Field: ...

    def __add__(self, arg: Field, /) -> Field: ...

    def __sub__(self, arg: Field, /) -> Field: ...

    def __neg__(self) -> Field: ...

    def __mul__(self, arg: complex, /) -> Field: ...

    def __rmul__(self, arg: complex, /) -> Field: ...

    def norm2(self) -> numpy.typing.NDArray[numpy.float64]:
        """|x|² of each vector."""

    def dot(self, other: Field) -> numpy.typing.NDArray[numpy.complex128]:
        """x† other, for each vector."""

    def __repr__(self) -> str: ...

    __array_priority__: float = 1.0

    @property
    def shape(self) -> tuple[int, ...]:
        """That of numpy()."""

    @property
    def local_shape(self) -> tuple[int, ...]:
        """That of this rank's block."""

    @property
    def geometry(self) -> Geometry:
        """The lattice that it is on."""

    def numpy(self, *, local: bool = False) -> NDArray[Any]:
        """
        A copy on the host, in the order of the HDF5 files. Every rank gets the whole lattice, or with `local` its own block.
        """

    def __array__(self, dtype: Any | None = None, copy: bool | None = None) -> NDArray[Any]: ...

    def __dlpack__(self, *, stream: Any | None = None, max_version: Any | None = None, dl_device: tuple[int, int] | None = None, copy: bool | None = None) -> Any:
        """
        A copy of this rank's block that stays on the device, for torch.from_dlpack and its like.
        """

    def __dlpack_device__(self) -> tuple[int, int]: ...

def write_spinors(path: str | os.PathLike, field: Field, *, kind: str = 'propagator') -> None:
    """
    Writes a set as HDF5. It replaces an older file, unless latko knows that to be of another kind.
    """

def read_spinors(path: str | os.PathLike, geometry: Geometry) -> Field:
    """Reads and checks all vectors of an HDF5 file."""

def plaquette(gauge: GaugeField, *, rep: str | None = None) -> float:
    """
    The mean of Re tr / N of the 1×1 loops. With a representation, those that open boundaries lack count as zeros.
    """

def link_trace(gauge: GaugeField, *, rep: str | None = None) -> float:
    """The mean of Re tr U / N."""

def rectangle(gauge: GaugeField) -> float:
    """The mean of Re tr / N of the 1×2 loops."""

def polyakov_loop(gauge: GaugeField) -> complex:
    """The mean of tr / N of the lines around time."""

def wilson_loops(gauge: GaugeField, most_r: int, most_t: int) -> NDArray[Any]:
    """
    Entry [r − 1, t − 1] is the mean of Re tr / N of the loops with r links in space and t in time.
    """

class GaugeSlices:
    """A number for each time slice."""

    def __repr__(self) -> str: ...

    @property
    def topological_charge(self) -> numpy.typing.NDArray[numpy.float64]: ...

    @property
    def energy_density(self) -> numpy.typing.NDArray[numpy.float64]: ...

    @property
    def plaquette_energy(self) -> numpy.typing.NDArray[numpy.float64]: ...

class FieldStrength:
    """
    Sums of the clover field strength, and the energy density of the plaquettes.
    """

    def __repr__(self) -> str: ...

    @property
    def topological_charge(self) -> float: ...

    @property
    def energy_density(self) -> float: ...

    @property
    def plaquette_energy(self) -> float: ...

    @property
    def slices(self) -> GaugeSlices: ...

def field_strength(gauge: GaugeField) -> FieldStrength:
    """The topological charge and the energy density."""

class Flow:
    """The field after a Wilson flow, and what was measured on the way."""

    def __repr__(self) -> str: ...

    @property
    def gauge(self) -> GaugeField: ...

    @property
    def t(self) -> numpy.typing.NDArray[numpy.float64]: ...

    @property
    def t2E(self) -> numpy.typing.NDArray[numpy.float64]: ...

    @property
    def t2E_plaquette(self) -> numpy.typing.NDArray[numpy.float64]: ...

    @property
    def topological_charge(self) -> numpy.typing.NDArray[numpy.float64]: ...

    @property
    def slices(self) -> list[GaugeSlices]:
        """For each t, without the factor t²."""

    @property
    def t0(self) -> float:
        """Where t²E rises through 0.3, or NaN."""

    @property
    def w0(self) -> float:
        """The root of the t at which t d/dt t²E does, or NaN."""

def wilson_flow(gauge: GaugeField, time: float, *, step: float = 0.01, every: float = 0.0, tolerance: float = 0.0) -> Flow:
    """
    Flows a copy up to `time`, and measures at each multiple of `every` and at the end. With a tolerance, the steps adapt.
    """

class FixedGauge:
    """The field after gauge fixing, and how well it meets the condition."""

    def __repr__(self) -> str: ...

    @property
    def gauge(self) -> GaugeField: ...

    @property
    def functional(self) -> float: ...

    @property
    def theta(self) -> float: ...

    @property
    def iterations(self) -> int: ...

def fix_gauge(gauge: GaugeField, condition: str, *, tolerance: float = 1e-14, max_iterations: int = 50000, overrelaxation: float = 1.7) -> FixedGauge:
    """Takes a copy to 'coulomb' or 'landau' gauge."""

def stout_smear(gauge: GaugeField, steps: int, rho: float = 0.1, *, spatial: bool = False) -> GaugeField:
    """A smeared copy. With `spatial`, no time slice sees another."""

def hisq_links(gauge: GaugeField, naik_epsilon: float = 0.0) -> dict[str, Field]:
    """
    The links 'level1', 'unitarized', 'fat' and 'long' of the HISQ action, without phases.
    """

class Dirac:
    """
    A Dirac operator on a gauge field. Its keywords are the keys of a run file's fermion, of which these count here:

    action: The fermion action: wilson, clover, mobius, staggered, hisq.
    mass: The bare quark mass m.
    kappa: Sets the mass through kappa = 1 / (2 m + 8).
    rep: The fermions' representation: adjoint, antisymmetric, fundamental, symmetric.
    stout_steps: Stout steps on the links that the fermions see.
    stout_rho: The weight of each staple in those.
    csw: The clover coefficient.
    mu: The twisted mass, which adds i mu gamma5.
    c_f: The improvement coefficient of quarks at open boundaries.
    naik_epsilon: HISQ's correction to the Naik term.
    ls: The extent of Mobius's fifth dimension.
    m5: The domain-wall height.
    b5: Mobius's b; Shamir's is 1.
    c5: Mobius's c; Shamir's is 0.
    theta: The boundary phases exp(i pi theta).
    boundary: The boundary phases, each 1 or -1.
    recon: Reals stored for an SU(3) link: 12, 13, 18, 8, 9, auto.
    """

    def __init__(self, gauge: GaugeField, **keys: object) -> None: ...

    @property
    def keys(self) -> dict[str, Any]:
        """Those that it depends on, with their defaults filled in."""

    @property
    def geometry(self) -> Geometry: ...

    def apply(self, field: Field, *, dagger: bool = False) -> Field:
        """D or D† on each vector. Möbius fermions need their fifth dimension."""

    def __matmul__(self, arg: Field, /) -> Field: ...

    def import_source(self, source: Field) -> Field:
        """
        A four-dimensional source in the operator's own shape. Its solution then has any fifth dimension.
        """

    def export_solution(self, x: Field) -> Field:
        """The four-dimensional quarks in such a solution."""

    def __repr__(self) -> str: ...

class MultigridLevel:
    """A coarse level, and how it comes from the one above."""

    def __repr__(self) -> str: ...

    @property
    def size(self) -> tuple[int, int, int, int]: ...

    @property
    def aggregate(self) -> tuple[int, int, int, int]: ...

    @property
    def null_vectors(self) -> int: ...

class Multigrid:
    """
    A set-up for Wilson and clover fermions. Solves of other masses can share it, and bring it up to date.
    """

    def __init__(self, dirac: Dirac, *, path: str | os.PathLike | None = None, levels: int = 0, aggregates: Sequence[tuple[int, int, int, int]] = (), null_vectors: Sequence[int] = (), smoothing_steps: int = 0, setup_rounds: int = 0, coarse_tolerance: float = 0.0) -> None:
        """
        Finds the null vectors, or reads them from `path`. Whatever is zero or empty is chosen from the lattice.
        """

    def __repr__(self) -> str: ...

    @property
    def levels(self) -> list[MultigridLevel]:
        """The coarse ones."""

    def update(self, dirac: Dirac, rounds: int = 0) -> None:
        """
        Follows another operator, and improves the null vectors by so many rounds.
        """

    def write(self, path: str | os.PathLike, dirac: Dirac) -> None:
        """Stores the null vectors, with a fingerprint of the operator's links."""

class LowModes:
    """
    The lowest eigenpairs of M M† for the Schur form M, or of M itself if that is positive.
    """

    def __repr__(self) -> str: ...

    @property
    def values(self) -> numpy.typing.NDArray[numpy.float64]:
        """In rising order."""

    @property
    def vectors(self) -> Field:
        """On the odd sites, so their x index is x / 2."""

    def write(self, path: str | os.PathLike) -> None:
        """Stores them as HDF5."""

def low_modes(dirac: Dirac, count: int, *, tolerance: float = 1e-10, max_restarts: int = 200) -> LowModes:
    """Finds them by Lanczos's method, for a solve's `deflation`."""

def read_low_modes(path: str | os.PathLike, dirac: Dirac, count: int = 0) -> LowModes:
    """
    Reads the first `count`, or all, and refuses those of another operator.
    """

class SolverReport:
    """What a solver has done so far, in all its solves."""

    def __repr__(self) -> str: ...

    @property
    def method(self) -> str:
        """That which was used in the end."""

    @property
    def sloppy(self) -> str: ...

    @property
    def setup_seconds(self) -> float: ...

    @property
    def solve_seconds(self) -> float: ...

    @property
    def split(self) -> tuple[int, int, int, int]: ...

    @property
    def levels(self) -> list[MultigridLevel]:
        """The coarse ones of multigrid."""

    @property
    def reliable_updates(self) -> int: ...

    @property
    def notes(self) -> list[str]: ...

class Solution:
    """The solutions x, and for each source how it was reached."""

    def __repr__(self) -> str: ...

    @property
    def x(self) -> Field: ...

    @property
    def converged(self) -> bool: ...

    @property
    def iterations(self) -> list[int]: ...

    @property
    def true_residuals(self) -> numpy.typing.NDArray[numpy.float64]:
        """|b − D x| / |b|."""

    @property
    def slice_residuals(self) -> numpy.typing.NDArray[numpy.float64]:
        """The same on the worst time slice, relative to x there."""

    @property
    def report(self) -> SolverReport: ...

class Solver:
    """
    Keeps its work fields and any multigrid set-up from one solve to the next.
    """

    def __init__(self, dirac: Dirac, sources: int, *, masses: numpy.typing.ArrayLike | None = None, tolerance: float = 1e-10, max_iterations: int = 10000, method: str = 'auto', sloppy: str | None = None, reliable_delta: float = 0.1, batch: int | None = None, split: tuple[int, int, int, int] | str = (1, 1, 1, 1), global_residual: bool = False, restart: int = 8, multigrid: Multigrid | None = None, deflation: LowModes | None = None) -> None:
        """
        Chooses its layout and its batch for sets of so many sources. The options are those of solve.
        """

    def __repr__(self) -> str: ...

    def solve(self, sources: Field, *, guess: Field | None = None, on_progress: Callable[[int, float], None] | None = None) -> Solution:
        """As latko.solve."""

    def solve_all(self, sources: Field, *, on_progress: Callable[[int, float], None] | None = None) -> list[Solution]:
        """A solution for each of its masses."""

    @property
    def batch(self) -> int:
        """The sources that it solves at once."""

    @property
    def multigrid(self) -> Multigrid | None:
        """The set-up that it uses, for other solves to share."""

def solve(dirac: Dirac, sources: Field, *, guess: Field | None = None, on_progress: Callable[[int, float], None] | None = None, tolerance: float = 1e-10, max_iterations: int = 10000, method: str = 'auto', sloppy: str | None = None, reliable_delta: float = 0.1, batch: int | None = None, split: tuple[int, int, int, int] | str = (1, 1, 1, 1), global_residual: bool = False, restart: int = 8, multigrid: Multigrid | None = None, deflation: LowModes | None = None) -> Solution:
    """
    Solves D x = b for each source, to `tolerance` in the true residual.

    `method` is 'auto', 'cg', 'bicgstab', 'gcr' or 'multigrid', and `sloppy` is the precision of the iterations: 'double', 'single' or 'half'. `on_progress` gets each iteration's number and residual. A solve that misses its tolerance raises a ConvergenceError, whose `result` is the last iterate.
    """

def solve_masses(dirac: Dirac, sources: Field, masses: numpy.typing.ArrayLike, *, on_progress: Callable[[int, float], None] | None = None, tolerance: float = 1e-10, max_iterations: int = 10000, method: str = 'auto', sloppy: str | None = None, reliable_delta: float = 0.1, batch: int | None = None, split: tuple[int, int, int, int] | str = (1, 1, 1, 1), global_residual: bool = False, restart: int = 8, multigrid: Multigrid | None = None, deflation: LowModes | None = None) -> list[Solution]:
    """
    A solution for each mass of staggered or HISQ fermions, by multi-shift CG. The options are those of solve.
    """

def point_sources(dirac: Dirac, position: tuple[int, int, int, int] | None = None) -> Field:
    """
    Vector spin × colours + colour has a 1 at x, y, z, t. By default that is the origin, or time 1 with open boundaries.
    """

def wall_sources(dirac: Dirac, time: int | None = None) -> Field:
    """The same with a 1 on every site of a time slice. Fix the gauge first."""

def z2_sources(dirac: Dirac, time: int | None = None, *, seed: int) -> Field:
    """
    The same with noise on a time slice. Give each configuration another seed.
    """

def noise_sources(dirac: Dirac, count: int, *, seed: int) -> Field:
    """So many vectors of (±1 ± i) / √2 on all sites."""

def smear_quarks(dirac: Dirac, quarks: Field, gauge: GaugeField, width: float, steps: int) -> Field:
    """
    A copy of sources or solutions after Gaussian smearing in space, with the links of `gauge` and the operator's representation and phases.
    """

def pion_correlator(quark: Field) -> numpy.typing.NDArray[numpy.float64]:
    """
    Σ |S(x, t)|² over space, components and vectors, on the lattice's own times.
    """

def meson_correlator(quark: Field, name: str = 'pion', *, antiquark: Field | None = None, momentum: Sequence[int] = (0, 0, 0), position: tuple[int, int, int, int] | None = None) -> numpy.typing.NDArray[numpy.complex128]:
    """
    A meson such as 'pion', 'rho' or 'gtg5:g5', with x and t counted from the source.

    A solution knows the position of its sources. For one from an array or a file, give it.
    """

def baryon_correlator(dirac: Dirac, quark: Field, name: str = 'nucleon', *, position: tuple[int, int, int, int] | None = None) -> numpy.typing.NDArray[numpy.complex128]:
    """
    The 'nucleon' or the 'delta', counted in the same way. The operator gives the boundary phases.
    """

def midpoint_correlator(x: Field) -> numpy.typing.NDArray[numpy.float64]:
    """
    The pion at the middle of the fifth dimension, on the lattice's own times. Solve for Dirac.import_source to get such an x.
    """

def condensate_samples(noise: Field, solutions: Field) -> numpy.typing.NDArray[numpy.float64]:
    """Re(η† x) / volume for each vector, which estimates tr D⁻¹ / volume."""

class ActionTerm:
    """
    A part S of the action, for an integrator of your own. It serves all fields of one lattice and kind.
    """

    def refresh(self, gauge: GaugeField, *, seed: int) -> None:
        """
        Draws any pseudofermions. Give each term and each trajectory another seed.
        """

    def value(self, gauge: GaugeField) -> float:
        """S on this field."""

    def force(self, gauge: GaugeField) -> Field:
        """dΠ/dτ, for H = −½ Σ tr Π² + S and dU/dτ = Π U."""

    def __repr__(self) -> str: ...

def gauge_action(gauge: GaugeField, *, beta: float, action: str = 'wilson', u0: float = 1.0, flavors: int = 0, c_g: float = 1.0) -> ActionTerm:
    """
    The term of a run file's table [gauge], for fields like this one. `flavors` is for the one-loop action.
    """

def fermion_action(gauge: GaugeField, **keys: object) -> ActionTerm:
    """The term of a run file's table [[fermion]], for fields like this one."""

def random_momenta(gauge: GaugeField, *, seed: int) -> Field:
    """A traceless anti-Hermitian matrix Π on each link, drawn from exp(−H)."""

def kinetic_energy(momenta: Field) -> float:
    """−½ Σ tr Π²."""

def move_links(gauge: GaugeField, momenta: Field, step: float) -> GaugeField:
    """The field exp(step Π) U."""

class Estimate:
    """A mean and its error. What too short a series cannot give is NaN."""

    def __repr__(self) -> str: ...

    @property
    def mean(self) -> float: ...

    @property
    def error(self) -> float: ...

    @property
    def autocorrelation_time(self) -> float: ...

    def __str__(self) -> str: ...

def estimate_mean(series: numpy.typing.ArrayLike) -> Estimate:
    """
    The mean of a Markov chain's series, with its error by Wolff's Γ-method.
    """

class EffectiveMasses:
    """A mass and its error for each t from 0 on, or NaN."""

    def __repr__(self) -> str: ...

    @property
    def masses(self) -> numpy.typing.NDArray[numpy.float64]: ...

    @property
    def errors(self) -> numpy.typing.NDArray[numpy.float64]: ...

def effective_masses(correlators: numpy.typing.ArrayLike, step: int = 1) -> EffectiveMasses:
    """
    For real correlators [configuration, t] of a meson in periodic time, counted from the source and in the order of the chain.

    Each mass m gives the folded C(t) / C(t + step) as cosh m (T/2 − t) would.
    """

class Summary:
    """What one measurement comes to on an ensemble."""

    def __repr__(self) -> str: ...

    @property
    def name(self) -> str: ...

    @property
    def configurations(self) -> int: ...

    @property
    def quantities(self) -> dict[str, Estimate]: ...

    @property
    def notes(self) -> list[str]: ...

class Trajectory:
    """
    One update of a chain. That of a heat bath is accepted, and has a NaN for dh.
    """

    def __repr__(self) -> str: ...

    @property
    def number(self) -> int:
        """From 1."""

    @property
    def dh(self) -> float: ...

    @property
    def plaquette(self) -> float: ...

    @property
    def accepted(self) -> bool: ...

    @property
    def is_warm_up(self) -> bool: ...

    @property
    def steps(self) -> int: ...

class RunResult:
    """Where a chain stands after a run."""

    def __repr__(self) -> str: ...

    @property
    def gauge(self) -> GaugeField:
        """Its last field."""

    @property
    def history(self) -> list[Trajectory]:
        """From the chain's start."""

    @property
    def resumed_at(self) -> int:
        """The trajectories that earlier runs made."""

    @property
    def was_stopped(self) -> bool: ...

    @property
    def averaged(self) -> int:
        """The averages are of so many last trajectories."""

    @property
    def plaquette(self) -> Estimate: ...

    @property
    def exp_minus_dh(self) -> Estimate: ...

    @property
    def acceptance(self) -> float: ...

    @property
    def summaries(self) -> list[Summary]:
        """Of the measurements, on rank 0."""

class EnsembleFailure:
    """A configuration that was left out, of all measurements or of one."""

    def __repr__(self) -> str: ...

    @property
    def configuration(self) -> str: ...

    @property
    def why(self) -> str: ...

class EnsembleResult:
    """What the measurements on an ensemble come to."""

    def __repr__(self) -> str: ...

    @property
    def configurations(self) -> int:
        """That the settings select."""

    @property
    def measured(self) -> int:
        """Of those, in this run."""

    @property
    def failures(self) -> list[EnsembleFailure]: ...

    @property
    def summaries(self) -> list[Summary]:
        """On rank 0."""

def run_chain(settings: str | str | os.PathLike, start: GaugeField | None, on_trajectory: Callable[[Trajectory, GaugeField], bool] | None, on_note: Callable[[str], None] | None, resume: bool, overwrite: bool, ranks: tuple[int, int, int, int] | None, comm: mpi4py.MPI.Comm | None) -> RunResult:
    """See latko.hmc."""

def run_measurements(settings: str | str | os.PathLike, on_note: Callable[[str], None] | None, overwrite: bool, groups: int, comm: mpi4py.MPI.Comm | None) -> EnsembleResult:
    """See latko.measure_ensemble."""

def measure_once(gauge: GaugeField, text: str, seed: int) -> dict[str, Any]:
    """See latko.measure."""

class BlockMatrix:
    """
    A sparse matrix of dense blocks, on the devices of all ranks. It never changes: arithmetic gives a new one.
    """

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def dtype(self) -> Any: ...

    @property
    def row_blocks(self) -> list[int]:
        """The size of each block row."""

    @property
    def column_blocks(self) -> list[int]: ...

    def stored_blocks(self) -> int:
        """How many all ranks have."""

    def occupation(self) -> float:
        """The share of all elements that lie in stored blocks."""

    def astype(self, dtype: Any) -> BlockMatrix:
        """With elements of float32, float64 or complex128."""

    @property
    def real(self) -> BlockMatrix: ...

    @property
    def imag(self) -> BlockMatrix: ...

    def __repr__(self) -> str: ...

    __array_priority__: float = 1.0

    @staticmethod
    def from_scipy(matrix: Any, blocks: int | Sequence[int] | None = None, *, column_blocks: int | Sequence[int] | None = None, local: bool = False, comm: mpi4py.MPI.Comm | None = None) -> BlockMatrix:
        """
        Copies a sparse matrix of SciPy, or a dense one of NumPy, and stores each block that has an entry.

        `blocks` is a size, or a pattern of sizes that repeats; by default, tiles of 16. Every rank gives the whole matrix, or with `local` any blocks that no other gives.
        """

    def to_scipy(self, *, local: bool = False) -> Any:
        """
        A scipy.sparse.csr_array of the elements that are not zero. Every rank gets all, or with `local` those of its own blocks.
        """

    @overload
    def __matmul__(self, arg: BlockMatrix, /) -> BlockMatrix: ...

    @overload
    def __matmul__(self, vectors: numpy.typing.ArrayLike, /) -> numpy.typing.NDArray[Any]: ...

    def __add__(self, arg: BlockMatrix, /) -> BlockMatrix: ...

    def __sub__(self, arg: BlockMatrix, /) -> BlockMatrix: ...

    def __neg__(self) -> BlockMatrix: ...

    def __mul__(self, arg: complex, /) -> BlockMatrix: ...

    def __rmul__(self, arg: complex, /) -> BlockMatrix: ...

    def __truediv__(self, arg: complex, /) -> BlockMatrix: ...

    @property
    def T(self) -> BlockMatrix:
        """The transpose."""

    @property
    def H(self) -> BlockMatrix:
        """The conjugate transpose."""

    def hadamard(self, other: BlockMatrix) -> BlockMatrix:
        """The product element by element."""

    def shifted(self, shift: complex) -> BlockMatrix:
        """A + shift × 1."""

    def filtered(self, threshold: float) -> BlockMatrix:
        """Without the blocks whose Frobenius norm is under the threshold."""

    def block_diagonal(self) -> BlockMatrix:
        """The blocks on the diagonal."""

    def identity(self) -> BlockMatrix:
        """The unit matrix with the same blocks and type."""

    def trace(self) -> complex:
        """The sum of the diagonal."""

    def inner(self, other: BlockMatrix) -> complex:
        """tr(A† other)."""

    def frobenius_norm(self) -> float:
        """The root of tr(A† A)."""

    def largest_element(self) -> float:
        """By its modulus."""

    def diagonal(self) -> NDArray[Any]:
        """The whole diagonal, on every rank."""

    def spectral_bounds(self, *, lanczos: bool = False) -> tuple[float, float]:
        """
        Gershgorin's bounds for a Hermitian matrix, or Lanczos's, which are tighter but not proven.
        """

def read_matrix(path: str | os.PathLike, blocks: int | Sequence[int] | None = None, *, column_blocks: int | Sequence[int] | None = None, dtype: Any | None = None, comm: mpi4py.MPI.Comm | None = None) -> BlockMatrix:
    """
    Reads Matrix Market or HDF5. `blocks` is as for BlockMatrix.from_scipy, but an HDF5 file has its own.
    """

def write_matrix(path: str | os.PathLike, matrix: BlockMatrix) -> None:
    """
    Writes HDF5 if the name ends in .h5 or .hdf5, and else Matrix Market. It replaces an older file, unless latko knows that to be of another kind.
    """

def multiply(a: BlockMatrix, b: BlockMatrix, *, alpha: complex = 1.0, beta: complex = 1.0, c: BlockMatrix | None = None, filter: float = 0.0, keep_pattern: bool = False) -> BlockMatrix:
    """
    α A B, plus β C if C is given. `filter` drops small blocks and skips small products, and `keep_pattern` computes only the blocks that C has.
    """

class MatrixFunction:
    """
    A function of a Hermitian matrix. A series has no residual, so its error is 0.
    """

    def __repr__(self) -> str: ...

    @property
    def matrix(self) -> BlockMatrix: ...

    @property
    def iterations(self) -> int: ...

    @property
    def error(self) -> float: ...

def inverse(matrix: BlockMatrix, *, filter: float = 1e-12, tolerance: float = 0.0) -> MatrixFunction:
    """A⁻¹ of a Hermitian matrix. The error is ‖1 − A⁻¹ A‖."""

def square_root(matrix: BlockMatrix, *, filter: float = 1e-12, tolerance: float = 0.0) -> MatrixFunction:
    """A^(1/2) of a positive definite matrix."""

def inverse_square_root(matrix: BlockMatrix, *, filter: float = 1e-12, tolerance: float = 0.0) -> MatrixFunction:
    """A^(−1/2) of a positive definite matrix."""

def sign(matrix: BlockMatrix, *, filter: float = 1e-12, tolerance: float = 0.0) -> MatrixFunction:
    """sign(A) of a Hermitian matrix. The error is ‖1 − sign(A)²‖."""

def exponential(matrix: BlockMatrix, *, filter: float = 1e-12, tolerance: float = 0.0) -> MatrixFunction:
    """exp(A) of a Hermitian matrix."""

def chebyshev_expansion(matrix: BlockMatrix, function: Callable[[float], float], *, filter: float = 1e-12, tolerance: float = 0.0) -> MatrixFunction:
    """
    f(A) of a Hermitian matrix. The function must be smooth over its spectrum, and the same on all ranks.
    """

def chebyshev_series(matrix: BlockMatrix, coefficients: numpy.typing.ArrayLike, bounds: tuple[float, float], *, filter: float = 1e-12, tolerance: float = 0.0) -> MatrixFunction:
    """Σ c[k] T_k(X), where X is the matrix with `bounds` mapped to [−1, 1]."""

class Density:
    """The density matrix P = Σ f c c†, without a factor for spin."""

    def __repr__(self) -> str: ...

    @property
    def matrix(self) -> BlockMatrix: ...

    @property
    def energy(self) -> float:
        """The trace of P H."""

    @property
    def trace(self) -> float:
        """That of P S."""

    @property
    def chemical_potential(self) -> float | None: ...

    @property
    def homo(self) -> float | None:
        """An estimate, at zero temperature."""

    @property
    def lumo(self) -> float | None: ...

    @property
    def energy_weighted(self) -> BlockMatrix | None:
        """W = Σ f ε c c†, if it was asked for."""

    @property
    def iterations(self) -> int: ...

    @property
    def error(self) -> float:
        """‖P S P − P‖, or at a temperature ‖H P S − S P H‖."""

class DensitySolver:
    """
    For a self-consistent loop. It keeps S^(−1/2) and the bounds of the spectrum from one Hamiltonian to the next.
    """

    def __init__(self, overlap: BlockMatrix | None = None, *, temperature: float = 0.0, filter: float = 1e-12, tolerance: float = 0.0) -> None:
        """The temperature is kT, in the units of H."""

    def __repr__(self) -> str: ...

    @property
    def temperature(self) -> float: ...

    @property
    def filter(self) -> float: ...

    def solve(self, hamiltonian: BlockMatrix, occupied: float, *, energy_weighted: bool = False) -> Density:
        """`occupied` is Σ f, and may be a fraction at a temperature."""

def density_matrix(hamiltonian: BlockMatrix, occupied: float, *, overlap: BlockMatrix | None = None, temperature: float = 0.0, filter: float = 1e-12, tolerance: float = 0.0, energy_weighted: bool = False) -> Density:
    """One solve of a DensitySolver."""
