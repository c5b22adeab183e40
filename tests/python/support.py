import os
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np

SOURCE = Path(__file__).resolve().parents[2]
DATA = SOURCE / "data"
SHARED = SOURCE.parent / "shared"
EXAMPLES = SOURCE / "examples" / "python"


def python(ranks=1):
    launcher = shlex.split(os.environ.get("LATKO_TEST_MPIRUN", "mpiexec -n")) + [str(ranks)]
    return (launcher if ranks > 1 else []) + [sys.executable, "-B"]


def run(command, **options):
    # mpi4py leaves variables in the C environment, which os.environ does not see.
    return subprocess.run([str(word) for word in command], env=os.environ, capture_output=True,
                          text=True, timeout=300, **options)


def script(code):
    """A program that has `latko`, and a `gauge` and a `dirac` once it calls `load()`."""
    return textwrap.dedent(f"""
        import latko
        def load(**how):
            global gauge, dirac
            gauge = latko.read_gauge({str(DATA / "su3_a.nersc")!r}, **how)
            dirac = latko.Dirac(gauge, mass=-0.6)
        """) + textwrap.dedent(code)


def run_script(code, ranks=1, **options):
    return run(python(ranks) + ["-c", script(code)], **options)


def output_of(code, ranks=1, **options):
    done = run_script(code, ranks, **options)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return done.stdout


def gaussian(shape, seed=1):
    rng = np.random.default_rng(seed)
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)
