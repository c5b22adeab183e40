"""A self-consistent loop for a tight-binding ring of two kinds of atom, with an overlap.

The Hamiltonian is H = H0 + (V S + S V) / 2. V shifts each atom's levels by U times its excess of
electrons, which Mulliken's analysis takes from the diagonal of P S.
"""

import numpy as np
import scipy.sparse

import latko

ATOMS, ORBITALS = 64, 2
OCCUPIED = ATOMS  # pairs of electrons
U, MIXING = 0.8, 0.4

neighbours = scipy.sparse.diags([1.0] * 4, [1 - ATOMS, -1, 1, ATOMS - 1], shape=(ATOMS, ATOMS))
levels = scipy.sparse.diags(np.tile([-2.5, 1.5, -1.0, 2.5], ATOMS // 2))
hopping = scipy.sparse.kron(neighbours, [[-0.5, 0.6], [0.6, 0.4]])
overlap = scipy.sparse.identity(ATOMS * ORBITALS) - 0.1 * hopping

h0 = latko.BlockMatrix.from_scipy(levels + hopping, ORBITALS)
s = latko.BlockMatrix.from_scipy(overlap, ORBITALS)
solver = latko.DensitySolver(s)

excess = np.zeros(ATOMS)
for step in range(1, 101):
    with latko.region("SCF step"):
        v = latko.BlockMatrix.from_scipy(scipy.sparse.diags(U * excess.repeat(ORBITALS)), ORBITALS)
        density = solver.solve(h0 + (v @ s + s @ v) / 2, OCCUPIED)
        electrons = 2 * (density.matrix @ s).diagonal().reshape(ATOMS, ORBITALS).sum(axis=1)
    change = electrons - 2 - excess
    excess += MIXING * change
    if np.abs(change).max() < 1e-9:
        break
else:
    raise SystemExit("the charges did not converge")

energy = 2 * density.matrix.inner(h0).real + U / 2 * excess @ excess
if latko.rank() == 0:
    print(f"converged in {step} steps")
    print(f"energy {energy:.10f}")
    print(f"excess {excess[0]:.10f}")
