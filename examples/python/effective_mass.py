"""From a quenched ensemble to a plot of effective masses. Usage: effective_mass.py [PLOT.png]"""

import sys

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

import latko

SIZE = (6, 6, 6, 16)
WARM_UP, EVERY, CONFIGURATIONS = 40, 5, 16
KAPPA = 0.155
correlators: dict[str, list[NDArray[np.float64]]] = {"pion": [], "rho": []}


def measure(trajectory: latko.Trajectory, gauge: latko.GaugeField) -> None:
    if trajectory.is_warm_up or trajectory.number % EVERY != 0:
        return
    dirac = latko.Dirac(gauge, action="wilson", kappa=KAPPA)
    quark = latko.solve(dirac, latko.point_sources(dirac), tolerance=1e-8).x
    for name, samples in correlators.items():
        samples.append(latko.meson_correlator(quark, name).real)


run = latko.hmc(
    {
        "lattice": {"size": SIZE, "start": "hot"},
        "gauge": {"beta": 5.7},
        "heat_bath": {"overrelaxation": 4},
        "run": {"warmup": WARM_UP, "trajectories": WARM_UP + EVERY * CONFIGURATIONS},
    },
    on_trajectory=measure,
)

if latko.rank() == 0:
    print("plaquette", run.plaquette)
    figure = Figure(layout="tight")
    axes = figure.subplots()
    for name, samples in correlators.items():
        found = latko.effective_masses(samples)
        axes.errorbar(np.arange(len(found.masses)), found.masses, found.errors, fmt="o", label=name)
        print(name, f"{found.masses[-2]:.3f} +- {found.errors[-2]:.3f}")
    axes.set(xlabel="t / a", ylabel="effective mass × a", ylim=(0, None),
             title=f"Quenched Wilson quarks at β = 5.7 and κ = {KAPPA}")
    axes.legend()
    figure.savefig(sys.argv[1] if len(sys.argv) > 1 else "effective_mass.png")
