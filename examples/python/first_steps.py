"""A propagator and a matrix product. Usage: first_steps.py GAUGE_FILE"""

import sys

import scipy.sparse

import latko

gauge = latko.read_gauge(sys.argv[1])
dirac = latko.Dirac(gauge, action="clover", mass=0.1, csw=1.5)
solution = latko.solve(dirac, latko.point_sources(dirac), tolerance=1e-12)
pion = latko.pion_correlator(solution.x)
x = solution.x.numpy()  # [vector, t, z, y, x, spin, colour]

sparse_matrix = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], shape=(46, 46))
a = latko.BlockMatrix.from_scipy(sparse_matrix, blocks=[13, 5, 5])
c = (a @ a).to_scipy()

if latko.rank() == 0:
    print("pion:", *pion)
    print("propagator:", x.shape)
    print("trace of the square:", c.trace())
