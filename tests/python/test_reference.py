"""The program's reference cases, whose values are Grid's and MILC's."""

import json

import numpy as np
import pytest

import latko
from support import DATA, SOURCE


def cases(command):
    for file in ("grid", "milc", "measurements", "groups"):
        for case in json.loads((SOURCE / f"tests/reference/{file}.json").read_text())["cases"]:
            if case["command"][0] == command:
                yield pytest.param(case, id=f"{case['gauge']}/{case['name']}")


def value_of(word):
    try:
        return json.loads(f"[{word}]" if "," in word else word)
    except ValueError:
        return word


def start(case):
    words = case["command"][1:]
    options = {key[2:].replace("-", "_"): value_of(word)
               for key, word in zip(words[::2], words[1::2])}
    return latko.read_gauge(DATA / case["gauge"], group=options.pop("group", None)), options


def agree(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-8)


def agree_as_complex(found, pairs):
    expected = np.array(pairs) @ [1, 1j]
    assert np.all(np.abs(found - expected) <= 1e-8 * np.abs(expected) + 1e-14)


@pytest.mark.parametrize("case", list(cases("solve")))
def test_solve(case):
    gauge, keys = start(case)
    expect = case["expect"]
    others = {name: keys.pop(name, None)
              for name in ("mesons", "baryons", "momentum", "smear_source", "smear_sink")}
    dirac = latko.Dirac(gauge, **keys)
    sources = latko.point_sources(dirac)
    if others["smear_source"]:
        sources = latko.smear_quarks(dirac, sources, gauge, *others["smear_source"])
    if "midpoint" in expect:
        x = latko.solve(dirac, dirac.import_source(sources), tolerance=1e-12).x
        agree(latko.midpoint_correlator(x), expect["midpoint"])
        quark = dirac.export_solution(x)
    else:
        quark = latko.solve(dirac, sources, tolerance=1e-12).x
    if others["smear_sink"]:
        quark = latko.smear_quarks(dirac, quark, gauge, *others["smear_sink"])

    agree(latko.pion_correlator(quark), expect["pion"])
    for name, pairs in expect.get("mesons", {}).items():
        momentum = others["momentum"] or (0, 0, 0)
        agree_as_complex(latko.meson_correlator(quark, name, momentum=momentum), pairs)
    for name, pairs in expect.get("baryons", {}).items():
        agree_as_complex(latko.baryon_correlator(dirac, quark, name), pairs)


@pytest.mark.parametrize("case", list(cases("inspect")))
def test_inspect(case):
    gauge, options = start(case)
    agree(latko.plaquette(gauge, **options), case["expect"]["plaquette"])
    agree(latko.link_trace(gauge, **options), case["expect"]["link_trace"])


@pytest.mark.parametrize("case", list(cases("measure")))
def test_measure(case):
    gauge, options = start(case)
    expect = case["expect"]
    if "stout_steps" in options:
        gauge = latko.stout_smear(gauge, options["stout_steps"], options["stout_rho"])
    if "flow_time" in options:
        flow = latko.wilson_flow(gauge, options["flow_time"], step=options["flow_step"],
                                 every=options.get("flow_every", 0))
        gauge = flow.gauge
        agree(flow.t2E[-1], expect["t2E"])
        for name in ("t", "t2E", "topological_charge") if "flow" in expect else ():
            agree(getattr(flow, name), [point[name] for point in expect["flow"]])
    agree(latko.plaquette(gauge), expect["plaquette"])
    agree(latko.rectangle(gauge), expect["rectangle"])
    agree_as_complex(latko.polyakov_loop(gauge), expect["polyakov"])
    agree(latko.field_strength(gauge).topological_charge, expect["topological_charge"])
    if "wilson_loops" in options:
        agree(latko.wilson_loops(gauge, *options["wilson_loops"]), expect["wilson_loops"])


@pytest.mark.parametrize("case", list(cases("links")))
def test_links(case):
    gauge, options = start(case)
    links = latko.hisq_links(gauge, **options)
    for name in ("level1", "unitarized", "fat", "long"):
        squares = np.abs(links[name].numpy()) ** 2
        agree(squares.sum(axis=(-2, -1)).mean() / 3, case["expect"][name]["norm"])
