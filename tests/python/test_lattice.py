import numpy as np
import pytest
from mpi4py import MPI

import latko
from support import DATA


def residual(dirac, x, b):
    return np.sqrt(((dirac @ x - b).norm2() / b.norm2()).max())


@pytest.fixture(scope="module")
def noise(dirac):
    return latko.noise_sources(dirac, 2, seed=3)


def test_keys_are_those_of_the_one_table(gauge):
    dirac = latko.Dirac(gauge, kappa=np.float32(0.125), boundary=np.ones(4), recon=12, flavors=2)
    assert dirac.keys["mass"] == 0 and dirac.keys["theta"] == (0, 0, 0, 0)
    assert latko.Dirac(gauge, **dirac.keys).keys == dirac.keys
    assert all(f"\n{key}: " in latko.Dirac.__doc__ for key in dirac.keys)


@pytest.mark.parametrize("keys, error, text", [
    ({"mas": 0.1}, latko.InputError, "no key 'mas'"),
    ({"action": "clover", "mass": 0.1}, latko.InputError, "needs 'csw'"),
    ({"mass": 0.1, "csw": 1}, latko.InputError, "is for the action clover"),
    ({"mass": "0.1"}, latko.InputError, "takes numbers"),
    ({"mass": float("nan")}, latko.InputError, "finite"),
    ({"mass": True}, TypeError, "'mass'"),
    ({"mass": None}, TypeError, "'mass' takes real numbers"),
    ({"mass": 1j}, TypeError, "'mass' takes real numbers"),
    ({"mass": np.complex128(1 + 1j)}, TypeError, "'mass' takes real numbers"),
    ({"mass": 0.1, "theta": np.array([0, 0, 0, 1j])}, TypeError, "'theta' takes real numbers")])
def test_bad_keys(gauge, keys, error, text):
    with pytest.raises(error, match=text):
        latko.Dirac(gauge, **keys)


@pytest.mark.parametrize("method", ["cg", "bicgstab", "gcr", "multigrid"])
def test_each_method_solves(dirac, noise, method):
    solution = latko.solve(dirac, noise, method=method, tolerance=1e-9)
    assert solution.converged and solution.report.method == method
    assert residual(dirac, solution.x, noise) == pytest.approx(solution.true_residuals.max(), 1e-3)
    assert solution.true_residuals.max() < 1e-9


def test_a_miss_raises_and_its_iterate_serves_as_a_guess(dirac, noise):
    with pytest.raises(latko.ConvergenceError, match="residual is still") as caught:
        latko.solve(dirac, noise, method="cg", max_iterations=30)
    last = caught.value.result
    assert not last.converged
    solver = latko.Solver(dirac, 2, method="cg")
    assert solver.solve(noise, guess=last.x).iterations < solver.solve(noise).iterations


def test_a_callbacks_exception_stops_the_solve_and_the_solver_goes_on(dirac, noise):
    def fail(iteration, _):
        if iteration == 5:
            raise OverflowError("mine")

    solver = latko.Solver(dirac, 2)
    with pytest.raises(OverflowError, match="mine"):
        solver.solve(noise, on_progress=fail)
    with pytest.raises(latko.InputError, match="within its own solve"):
        solver.solve(noise, on_progress=lambda *_: solver.solve(noise))
    assert residual(dirac, solver.solve(noise).x, noise) < 1e-10


def test_one_multigrid_serves_other_masses_and_a_file(gauge, dirac, noise, folder):
    multigrid = latko.Multigrid(dirac, aggregates=[(2, 2, 2, 2)], null_vectors=[8], levels=2)
    assert multigrid.levels[0].size == (2, 3, 4, 6)
    multigrid.write(folder / "null.h5", dirac)
    lighter = latko.Dirac(gauge, **{**dirac.keys, "mass": -0.2})
    stored = latko.Multigrid(lighter, path=folder / "null.h5", aggregates=[(2, 2, 2, 2)], levels=2)
    plain = latko.solve(lighter, noise, method="cg")
    for set_up in (multigrid, stored):
        solution = latko.solve(lighter, noise, multigrid=set_up)
        assert residual(lighter, solution.x, noise) < 1e-10
        assert 3 * max(solution.iterations) < max(plain.iterations)


def test_masses_and_low_modes(gauge, folder):
    dirac = latko.Dirac(gauge, action="staggered", mass=0.2)
    b = latko.noise_sources(dirac, 1, seed=1)
    for mass, solution in zip([0.2, 0.5], latko.solve_masses(dirac, b, [0.2, 0.5]), strict=True):
        assert residual(latko.Dirac(gauge, action="staggered", mass=mass), solution.x, b) < 1e-10
    modes = latko.low_modes(dirac, 3, tolerance=1e-8)
    vectors = modes.vectors.numpy().reshape(3, -1)
    np.testing.assert_allclose(vectors.conj() @ vectors.T, np.eye(3), atol=1e-9)
    modes.write(folder / "modes.h5")
    stored = latko.read_low_modes(folder / "modes.h5", dirac)
    np.testing.assert_allclose(stored.values, modes.values)
    assert residual(dirac, latko.solve(dirac, b, deflation=stored).x, b) < 1e-10


def test_correlators_count_from_the_source(dirac):
    quark = latko.solve(dirac, latko.point_sources(dirac, (1, 2, 3, 5)), tolerance=1e-6).x
    pion = np.roll(latko.pion_correlator(quark), -5)
    np.testing.assert_allclose(latko.meson_correlator(quark).real, pion)
    loaded = latko.Field.from_array(quark.numpy(), dirac)
    np.testing.assert_array_equal(latko.baryon_correlator(dirac, quark),
                                  latko.baryon_correlator(dirac, loaded, position=(1, 2, 3, 5)))
    elsewhere = latko.point_sources(dirac)
    for guess in (lambda: latko.meson_correlator(loaded),
                  lambda: latko.baryon_correlator(dirac, loaded),
                  lambda: latko.meson_correlator(quark + elsewhere),
                  lambda: latko.meson_correlator(quark, antiquark=elsewhere)):
        with pytest.raises(latko.InputError, match="position="):
            guess()


def test_sources_on_a_slice(dirac):
    wall, z2 = latko.wall_sources(dirac, 3), latko.z2_sources(dirac, 3, seed=1)
    np.testing.assert_allclose(latko.pion_correlator(wall), 12 * 192 * np.eye(12)[3])
    np.testing.assert_allclose(latko.pion_correlator(z2), 12 * np.eye(12)[3])
    with pytest.raises(latko.InputError, match="at rest"):
        latko.meson_correlator(wall, momentum=(1, 0, 0))
    with pytest.raises(latko.InputError, match="averages to zero"):
        latko.baryon_correlator(dirac, z2)


def test_open_boundaries_move_the_source():
    gauge = latko.random_gauge(latko.Geometry((4, 4, 4, 8)), group="su2", boundary="open")
    assert (gauge.group, gauge.colors, gauge.boundary) == ("su2", 2, "open")
    assert latko.pion_correlator(latko.point_sources(latko.Dirac(gauge, mass=1))).argmax() == 1


def test_smearing_and_fixing_leave_the_original(gauge):
    before = gauge.numpy()
    smeared = latko.stout_smear(gauge, 2, spatial=True)
    fixed = latko.fix_gauge(smeared, "coulomb", tolerance=1e-9)
    assert fixed.theta < 1e-9
    assert latko.plaquette(fixed.gauge) == pytest.approx(latko.plaquette(smeared), rel=1e-12)
    assert fixed.gauge.metadata["SMEARING"].startswith("2 spatial stout steps of rho 0.1; Coulomb")
    np.testing.assert_array_equal(smeared.numpy()[..., 3, :, :], before[..., 3, :, :])
    np.testing.assert_array_equal(gauge.numpy(), before)


@pytest.mark.parametrize("name, start", [
    ("a.nersc", b"BEGIN_HEADER"), ("a.lime", b"Eg\x89\xab"), ("é 1.h5", b"\x89HDF")])
def test_gauge_files(gauge, folder, name, start):
    path = folder / name
    latko.write_gauge(path, gauge)
    assert path.read_bytes().startswith(start)
    unit = latko.GaugeField(gauge.geometry)
    with pytest.raises(latko.InputError, match="overwrite=True"):
        latko.write_gauge(path, unit)
    np.testing.assert_array_equal(latko.read_gauge(str(path)).numpy(), gauge.numpy())
    latko.write_gauge(path, unit, overwrite=True)
    assert latko.plaquette(latko.read_gauge(path)) == pytest.approx(1)


def test_a_missing_file_is_named(folder):
    with pytest.raises(latko.InputError, match="missing"):
        latko.read_gauge(folder / "missing\udcff")


def test_a_communicator_of_mpi4py(gauge):
    world = MPI.COMM_WORLD
    assert (latko.rank(), latko.rank_count(world)) == (world.rank, world.size)
    assert latko.Geometry((4, 6, 8, 12), comm=world) == gauge.geometry
    own = world.Split(world.rank)
    # Each rank does other work, and the fields outlive the communicator.
    alone = latko.read_gauge(DATA / "su3_a.nersc", comm=own)
    own.Free()
    for _ in range(world.rank + 1):
        assert alone.local_shape == alone.shape
        plaquette = latko.plaquette(alone)
    assert plaquette == pytest.approx(latko.plaquette(gauge), rel=1e-13)
    with pytest.raises(latko.InputError, match="COMM_NULL"):
        latko.rank(own)
    with pytest.raises(TypeError):
        latko.rank(MPI.DOUBLE)


def test_regions_are_in_the_profile(dirac, noise, folder):
    @latko.region("inner")
    def apply():
        return dirac @ noise

    with latko.Profiler(folder / "profile", measure_ceilings=False) as profiler:
        with latko.region("outer"):
            apply()
            apply()
    phase = next(phase for phase in profiler.result.phases if phase.path.endswith("outer / inner"))
    assert phase.calls == 2 and phase.split.kernels > 0
    assert "inner" in str(profiler.result)
    assert (folder / "profile/report.html").exists()


def test_reprs(gauge, dirac, noise):
    assert repr(gauge) == "<latko.GaugeField: SU(3) on 4,6,8,12>"
    assert repr(dirac) == "<latko.Dirac on 4,6,8,12: action='clover', mass=0.1, csw=1.5>"
    assert repr(noise) == "<latko.Field of shape (2, 12, 8, 6, 4, 4, 3)>"
    assert repr(gauge.geometry).startswith("Geometry(size=(4, 6, 8, 12), ranks=(")
    assert f"Solution(x={noise!r}, converged=True, " in repr(latko.solve(dirac, noise))
