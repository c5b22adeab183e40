import numpy as np
import pytest

import latko
from support import SOURCE

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def chain(trajectories, **run):
    return {"lattice": {"size": np.array([4, 4, 4, 8]), "group": "su2", "start": "hot"},
            "gauge": {"beta": np.float64(2.3)}, "md": {"steps": 12},
            "run": {"trajectories": trajectories, **run}}


def plaquettes(result):
    return [trajectory.plaquette for trajectory in result.history]


def test_the_callback_may_keep_each_field():
    seen = []
    result = latko.hmc(chain(4), on_trajectory=lambda *both: seen.append(both))
    assert [trajectory.number for trajectory, _ in seen] == [1, 2, 3, 4]
    np.testing.assert_allclose([latko.plaquette(field) for _, field in seen], plaquettes(result))
    assert len(set(plaquettes(result))) > 1
    np.testing.assert_array_equal(result.gauge.numpy(), seen[-1][1].numpy())


@pytest.mark.parametrize("answer", [False, ZeroDivisionError, KeyboardInterrupt])
def test_a_stopped_chain_resumes_as_if_it_had_not(folder, answer):
    def stop(trajectory, _):
        if trajectory.number == 2 and answer:
            raise answer
        return np.bool_(trajectory.number < 2)

    settings = chain(4, checkpoint=folder / 'a "quoted" `é`\\.h5')
    if answer:
        with pytest.raises(answer):
            latko.hmc(settings, on_trajectory=stop)
    else:
        assert latko.hmc(settings, on_trajectory=stop).was_stopped
    assert settings["run"]["checkpoint"].exists()
    with pytest.raises(latko.InputError, match="resume=True"):
        latko.hmc(settings)
    resumed = latko.hmc(settings, resume=True)
    assert resumed.resumed_at == 2
    assert plaquettes(resumed) == plaquettes(latko.hmc(chain(4)))


def test_a_start_in_memory_is_as_its_file(folder):
    start = latko.hmc(chain(3, warmup=3)).gauge
    before = start.numpy()
    latko.write_gauge(folder / "start.h5", start)
    settings = chain(2)
    from_memory = latko.hmc(settings, start=start)
    kept = chain(2, checkpoint=folder / "chain.h5", save=folder / "field")
    for how in ({}, {"overwrite": True}, {"resume": True}):
        assert plaquettes(latko.hmc(kept, start=start, **how)) == plaquettes(from_memory)
    settings["lattice"]["start"] = folder / "start.h5"
    assert plaquettes(from_memory) == plaquettes(latko.hmc(settings))
    np.testing.assert_array_equal(start.numpy(), before)
    with pytest.raises(latko.InputError, match=r"start is an SU\(3\) field"):
        latko.hmc(settings, start=latko.GaugeField(start.geometry))


def test_a_run_file():
    result = latko.hmc(SOURCE / "examples/runs/su2-quenched.toml", on_trajectory=lambda *_: False)
    assert result.was_stopped and len(result.history) == 1 and result.gauge.group == "su2"


def test_fermions_make_another_chain():
    fermion = {"action": "wilson", "flavors": 2, "mass": 0.5}
    with_quarks = latko.hmc({**chain(1, warmup=1), "fermion": [fermion]})
    assert plaquettes(with_quarks) != plaquettes(latko.hmc({**chain(1, warmup=1), "fermion": []}))
    assert abs(with_quarks.history[0].dh) < 3


@pytest.mark.parametrize("make", [
    lambda gauge: latko.gauge_action(gauge, action="iwasaki", beta=2.1),
    lambda gauge: latko.fermion_action(gauge, action="clover", mass=0.5, csw=1, force_tol=1e-11)])
def test_a_force_keeps_the_energy_to_first_order(make):
    geometry = latko.Geometry((4, 4, 6, 8))
    gauge = latko.random_gauge(geometry, group="su2")
    term = make(gauge)
    term.refresh(gauge, seed=1)
    momenta = latko.random_momenta(gauge, seed=1)
    force = term.force(gauge)
    ahead, behind = (term.value(latko.move_links(gauge, momenta, step))
                     + latko.kinetic_energy(momenta + step * force) for step in (1e-4, -1e-4))
    power = force.dot(momenta).sum().real
    assert abs(power) > 1 and abs(ahead - behind) / 2e-4 < 1e-5 * abs(power)
    with pytest.raises(latko.InputError, match=r"made for an SU\(2\) field"):
        term.value(latko.GaugeField(geometry))


def test_pseudofermions_must_be_drawn(gauge):
    with pytest.raises(latko.InputError, match="refresh"):
        latko.fermion_action(gauge, mass=0.5).force(gauge)


def test_bad_settings():
    with pytest.raises(latko.InputError, match=r"^\[gauge\] has no key 'bta'; did you mean 'beta'"):
        latko.hmc({**chain(1), "gauge": {"bta": 2.3}})
    with pytest.raises(TypeError, match="not 1j"):
        latko.hmc({**chain(1), "gauge": {"beta": 1j}})
    with pytest.raises(latko.InputError, match="'trajectories'"):
        latko.hmc(chain(None))
    with pytest.raises(latko.InputError, match="no such file"):
        latko.hmc("[lattice]")


def test_an_ensemble_and_a_single_measurement(folder):
    result = latko.hmc(chain(3, warmup=3, save=folder / "field"))
    settings = {"ensemble": {"configurations": [folder / "field.*"], "output": folder / "out.h5"},
                "measure": [{"kind": "gauge"}]}
    ensemble = latko.measure_ensemble(settings)
    assert ensemble.measured == 3
    if latko.rank() == 0:
        mean = ensemble.summaries[0].quantities["plaquette"].mean
        assert mean == pytest.approx(np.mean(plaquettes(result)))
    assert latko.measure(result.gauge, "gauge")["plaquette"] == pytest.approx(plaquettes(result)[2])

    if latko.rank() == 0:
        (folder / "field.4").write_text("no field")
    with pytest.raises(latko.InputError, match="field.4") as caught:
        latko.measure_ensemble(settings)
    assert caught.value.result.configurations == 4


def test_hadrons_of_one_field(gauge, dirac):
    found = latko.measure(gauge, "hadrons", mesons=["pion"], **dirac.keys)
    quark = latko.solve(dirac, latko.point_sources(dirac)).x
    np.testing.assert_allclose(np.squeeze(found["pion"]), latko.meson_correlator(quark), rtol=1e-8)


def test_noise_follows_the_seed(gauge):
    first, again, other = (
        latko.measure(gauge, "condensate", action="wilson", mass=1, seed=seed)["condensate"]
        for seed in (1, 1, 2))
    np.testing.assert_allclose(first, again)
    assert not np.allclose(first, other, rtol=1e-7)


def test_notes_are_warnings(folder):
    with pytest.warns(UserWarning, match="no checkpoint"):
        latko.hmc(chain(1, checkpoint=folder / "new.h5"), resume=True)


def test_statistics():
    noise = 1 + 0.01 * np.random.default_rng(1).normal(size=(200, 16))
    found = latko.effective_masses(np.cosh(0.5 * (8 - np.arange(16))) * noise)
    assert len(found.masses) == 8 and np.all(np.abs(found.masses - 0.5) < 4 * found.errors)
    assert latko.estimate_mean(noise[:, 0]).error == pytest.approx(0.01 / np.sqrt(200), rel=0.3)
    for bad in ([], [[1.0, 2.0], [1.0]], [[1.0, 2.0, 3.0]]):
        with pytest.raises(latko.InputError):
            latko.effective_masses(bad)
    with pytest.raises(TypeError):
        latko.estimate_mean(noise[:, 0] + 1j)
