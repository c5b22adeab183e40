"""The package as a whole: its stub, its docstrings and its examples."""

import ast
import json
import os
import re
import runpy

import numpy as np
import pytest
import scipy.linalg

import latko
from support import DATA, EXAMPLES, SOURCE, python, run

pytestmark = pytest.mark.alone


def outline(path):
    """Releases of Python and of nanobind spell types differently, so those are left out."""
    return [(node.name, ast.get_docstring(node),
             ast.unparse(node.args.defaults + [value for value in node.args.kw_defaults if value])
             if isinstance(node, ast.FunctionDef) else None,
             [argument.arg for argument in ast.walk(node) if isinstance(argument, ast.arg)])
            for node in ast.walk(ast.parse(path.read_text()))
            if isinstance(node, (ast.FunctionDef, ast.ClassDef))]


@pytest.mark.skipif("LATKO_TEST_STUBGEN" not in os.environ, reason="ctest names the generator")
def test_the_stub_is_current(tmp_path):
    run(os.environ["LATKO_TEST_STUBGEN"].split("|") + ["-o", tmp_path / "new.pyi"], check=True)
    assert outline(SOURCE / "python/latko/_core.pyi") == outline(tmp_path / "new.pyi"), \
        "build the target python-stub"


def test_all_names_are_exported_and_have_docstrings():
    own = {"Ranks", "OpenRegion", "run_chain", "run_measurements", "measure_once", "version"}
    assert {name for name in dir(latko._core) if name[0] != "_"} - own <= set(latko.__all__)
    for name in set(latko.__all__) - {"backend"}:
        assert re.search(r"\.$", getattr(latko, name).__doc__.strip()), name


def test_the_version_is_the_wheels():
    assert f'version = "{latko.__version__}"' in (SOURCE / "pyproject.toml").read_text()


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_code_runs(page):
    blocks = re.findall(r"```python\n(.*?)```", (SOURCE / page).read_text(), re.DOTALL)
    done = run(python() + ["-c", "".join(blocks)], cwd=SOURCE)
    assert blocks and (done.returncode, done.stderr) == (0, ""), done.stderr


def test_the_manual_names_every_function():
    page = (SOURCE / "docs/python.md").read_text()
    for name in latko.__all__:
        assert not name.islower() or re.search(rf"[`.]{name}\b", page), name


def printed(example, *arguments, ranks=1):
    done = run(python(ranks) + [EXAMPLES / example, *arguments])
    assert done.returncode == 0, done.stderr
    return dict(line.split(" ", 1) for line in done.stdout.splitlines())


@pytest.mark.parametrize("ranks", [1, 2])
def test_first_steps(ranks):
    lines = printed("first_steps.py", DATA / "su3_a.nersc", ranks=ranks)
    cases = json.loads((SOURCE / "tests/reference/grid.json").read_text())["cases"]
    expected = next(case for case in cases if case["name"] == "clover-m0.1")["expect"]["pion"]
    np.testing.assert_allclose(list(map(float, lines["pion:"].split())), expected, rtol=1e-8)
    assert lines["trace"] == f"of the square: {46 * 4 + 2 * 45:.1f}"


def test_effective_mass(tmp_path):
    lines = printed("effective_mass.py", tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert float(lines["plaquette"].split("(")[0]) == pytest.approx(0.549, abs=0.003)
    pion, rho = (float(lines[name].split()[0]) for name in ("pion", "rho"))
    assert 0.7 < pion < rho < 1.2


def test_scf_is_self_consistent_by_dense_algebra():
    found = runpy.run_path(str(EXAMPLES / "scf.py"))
    h0, s = (found[name].to_scipy().toarray() for name in ("h0", "s"))
    v = np.diag(found["U"] * found["excess"].repeat(2))
    filled = scipy.linalg.eigh(h0 + (v @ s + s @ v) / 2, s)[1][:, :found["OCCUPIED"]]
    excess = 2 * np.diag(filled @ filled.T @ s).reshape(-1, 2).sum(axis=1) - 2
    assert np.abs(excess).min() > 0.01
    np.testing.assert_allclose(found["excess"], excess, atol=1e-8)
    assert float(printed("scf.py", ranks=2)["energy"]) == pytest.approx(found["energy"], rel=1e-9)
