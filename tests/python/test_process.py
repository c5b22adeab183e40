"""latko as a guest of the interpreter: signals, threads, and the exit."""

import os
import signal
import subprocess

import pytest

from support import output_of, python, run_script, script

pytestmark = pytest.mark.alone

# The last line of each would take minutes or more.
SOLVE = """
heavy = latko.Dirac(gauge, mass=-1.5)
many = latko.noise_sources(heavy, 600, seed=1)
latko.solve(heavy, many, method="cg", batch=2, tolerance=1e-30)"""
ENDLESS = {
    "solve": SOLVE,
    "flow": "latko.wilson_flow(gauge, 900, step=0.001)",
    "fixing": "latko.fix_gauge(gauge, 'landau', overrelaxation=2 - 1e-9, max_iterations=10**7)",
    "low modes": "latko.low_modes(dirac, 400, tolerance=1e-14, max_restarts=10**6)",
    "matrix": """
import numpy
ones = latko.BlockMatrix.from_scipy(numpy.ones((1024, 1024)) / 1024, 1)
latko.chebyshev_series(ones, numpy.ones(16000), (-1.1, 1.1))""",
    "heat bath": """
tables = {"lattice": {"size": [4] * 4}, "gauge": {"beta": 6}, "heat_bath": {"sweeps": 10**6}}
latko.hmc({**tables, "run": {"trajectories": 1000}})"""}


def survivors(code, ranks=1, **options):
    """The last rank alone gets the signal, from a thread that needs the GIL to send it."""
    preparation, _, call = code.rpartition("\n")
    return output_of(f"""
import os, signal, threading
load()
{preparation}
if latko.rank() == latko.rank_count() - 1:
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {call}
except KeyboardInterrupt:
    print(latko.solve(dirac, latko.point_sources(dirac)[0]).converged)
""", ranks, **options).count("True")


@pytest.mark.parametrize("name", ENDLESS)
def test_ctrl_c_stops_a_long_call(name):
    assert survivors(ENDLESS[name]) == 1


@pytest.mark.parametrize("split", [(1, 1, 1, 1), (1, 1, 1, 2)])
def test_ctrl_c_on_one_rank_stops_all(split):
    assert survivors(SOLVE.replace("batch=2", f"batch=2, split={split}"), 2) == 2


def test_ctrl_c_in_one_group_of_an_ensemble_stops_all(tmp_path):
    # The first group has a short flow, by the tolerance that the unit field always meets.
    assert survivors("""
latko.write_gauge("field.1", latko.GaugeField(gauge.geometry))
latko.write_gauge("field.2", gauge)
files = {"configurations": "field.*", "output": "out.h5"}
flow = {"kind": "flow", "time": 200, "interval": 100, "tolerance": 1e-12}
latko.measure_ensemble({"ensemble": files, "measure": [flow]}, groups=2)""", 2, cwd=tmp_path) == 2


def test_ctrl_c_from_outside_ends_the_program():
    code = script("load()" + SOLVE.replace("batch=2", "on_progress=lambda *_: print(flush=True)"))
    with subprocess.Popen(python() + ["-c", code], env=os.environ, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, text=True) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=100)[1].endswith("KeyboardInterrupt\n")


def test_any_threads_may_start_latko_and_call_it():
    assert output_of("""
        from concurrent.futures import ThreadPoolExecutor
        def pion(mass):
            own = latko.Dirac(gauge, mass=mass)
            return latko.pion_correlator(latko.solve(own, latko.point_sources(own)[:2]).x)
        with ThreadPoolExecutor(3) as pool:
            pool.submit(load).result()
            found = list(pool.map(pion, [0.1, 0.2, 0.3] * 3))
        print(all(abs(a / pion(mass) - 1).max() < 1e-8 for a, mass in zip(found, [0.1, 0.2, 0.3])))
        """) == "True\n"


def test_objects_die_in_any_order():
    assert output_of("""
        import random
        load()
        before = latko.profile().device_bytes
        for seed in range(4):
            own = latko.Dirac(latko.stout_smear(gauge, 1), mass=0.1)
            multigrid = latko.Multigrid(own, null_vectors=[8], setup_rounds=1)
            solver = latko.Solver(own, 1, multigrid=multigrid)
            b = latko.point_sources(own)[0]
            things = [own, multigrid, solver.solve(b), own.geometry]
            del own, multigrid
            random.Random(seed + 10 * latko.rank()).shuffle(things)
            while things:
                things.pop()
            assert solver.solve(b).converged
            del solver, b
        print(latko.profile().device_bytes - before < 100000)
        """, 2).count("True") == 2


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("start, end", [
    ("", ""), ("", "from mpi4py import MPI; MPI.COMM_WORLD.Barrier()"),
    ("from mpi4py import MPI", ""), ("from mpi4py import MPI", "MPI.Finalize()")])
def test_the_exit_is_clean_with_objects_that_python_never_frees(ranks, start, end):
    assert output_of(f"""
        import ctypes
        {start}
        load()
        kept = [gauge, latko.Solver(dirac, 1), gauge.__dlpack__(), latko.region("open")]
        kept[-1].__enter__()
        kept.append(kept)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(kept))
        {end}
        """, ranks) == ""


def test_the_exit_is_clean_while_a_daemon_thread_is_in_latko():
    assert output_of(f"""
        import threading, time
        load()
        for _ in range(2):
            threading.Thread(target=lambda: {ENDLESS["flow"]}, daemon=True).start()
        time.sleep(0.3)
        """) == ""


def test_a_rank_that_fails_alone_ends_the_job():
    done = run_script("""
        load()
        assert latko.rank() == 0, "mine alone"
        latko.plaquette(gauge)
        """, 2)
    assert done.returncode != 0 and "mine alone" in done.stderr


def test_calls_after_the_end_of_mpi_or_a_fork_are_refused():
    assert output_of("""
        import os, warnings
        from mpi4py import MPI
        warnings.simplefilter("ignore", DeprecationWarning)
        load()
        def refusal():
            try:
                latko.plaquette(gauge)
            except latko.Error as error:
                print(str(error).split(";")[0], flush=True)
        if os.fork() == 0:
            refusal()
            os._exit(0)
        os.wait()
        MPI.Finalize()
        refusal()
        """).splitlines() == ["MPI, OpenMP and GPUs do not survive a fork", "MPI has ended"]


def test_a_lone_process_can_still_start_mpirun():
    assert output_of(f"""
        import subprocess
        load()
        subprocess.run({python(2) + ["-c", "import latko; print(latko.rank_count(), end='')"]})
        """) == "22"


def test_the_profile_of_the_environment_has_the_regions(tmp_path, monkeypatch):
    monkeypatch.setenv("LATKO_PROFILE", str(tmp_path))
    done = run_script("with latko.region('my loading'): load()", 2)
    assert done.returncode == 0
    assert "my loading" in (tmp_path / "summary.txt").read_text()
