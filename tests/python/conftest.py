import shutil
import tempfile
from pathlib import Path

import pytest
from mpi4py import MPI

import latko
from support import DATA


@pytest.fixture(scope="session")
def gauge():
    """Of size 4,6,8,12."""
    return latko.read_gauge(DATA / "su3_a.nersc")


@pytest.fixture(scope="session")
def dirac(gauge):
    return latko.Dirac(gauge, action="clover", mass=0.1, csw=1.5)


@pytest.fixture
def folder():
    """The same on all ranks."""
    world = MPI.COMM_WORLD
    path = Path(world.bcast(tempfile.mkdtemp() if world.rank == 0 else None))
    yield path
    world.Barrier()
    if world.rank == 0:
        shutil.rmtree(path)
