import json

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse

import latko
from latko import BlockMatrix
from support import SHARED, gaussian

BLOCKS = [13, 5, 5]


def sparse(rows=46, columns=46, dtype=float, seed=1):
    values = gaussian((rows, columns), seed)
    values *= np.random.default_rng(seed).random(values.shape) < 0.02
    return scipy.sparse.csr_array((values if dtype is complex else values.real).astype(dtype))


def dense(matrix):
    return matrix.to_scipy().toarray()


def check(matrix, expected, tolerance=1e-12):
    np.testing.assert_allclose(dense(matrix), expected, rtol=0, atol=tolerance)


def shared_matrices():
    index = SHARED / "matrices/index.json"
    entries = json.loads(index.read_text()) if index.exists() else []
    return [pytest.param(entry, id=entry["file"]) for entry in entries if "square" in entry]


@pytest.mark.parametrize("entry", shared_matrices())
def test_squares_of_other_codes_matrices(entry):
    a = latko.read_matrix(SHARED / "matrices" / entry["file"], json.loads(f"[{entry['blocks']}]"))
    again = BlockMatrix.from_scipy(a.to_scipy(), a.row_blocks)
    square = a @ again
    assert square.trace() == pytest.approx(entry["square"]["trace"], rel=1e-8)
    assert square.frobenius_norm() == pytest.approx(entry["square"]["frobenius_norm"], rel=1e-8)
    expected = a.to_scipy() @ a.to_scipy()
    assert abs(square.to_scipy() - expected).max() < 1e-13 * abs(expected).max()


@pytest.mark.parametrize("first", [np.float32, float, complex])
@pytest.mark.parametrize("second", [np.float32, float, complex])
def test_products_and_sums_take_numpys_types(first, second):
    x, y, z = sparse(46, 69, first), sparse(69, 24, second, 2), sparse(46, 69, second, 3)
    a, c = (BlockMatrix.from_scipy(matrix, BLOCKS) for matrix in (x, z))
    b = BlockMatrix.from_scipy(y, BLOCKS, column_blocks=8)
    tolerance = 1e-5 if first is second is np.float32 else 1e-12
    for found, expected in ((a @ b, x @ y), (a - c, x - z), (a.hadamard(c), x * z)):
        assert found.dtype == expected.dtype == found.to_scipy().dtype
        assert found.shape == expected.shape
        check(found, expected.toarray(), tolerance)
    assert a.inner(c) == pytest.approx(np.vdot(x.toarray(), z.toarray()), abs=tolerance)


@pytest.mark.parametrize("dtype", [float, complex])
def test_algebra(dtype):
    x, y = sparse(dtype=dtype).toarray(), sparse(seed=2).toarray()
    a, b = BlockMatrix.from_scipy(x, BLOCKS), BlockMatrix.from_scipy(y, BLOCKS)
    check(np.float64(2) * a + b * 1j - a.T / 4 + -a.H, 2 * x + 1j * y - x.T / 4 - x.conj().T)
    check(a * np.complex64(1j), x * 1j)
    check(a.shifted(0.5) - a.identity(), x - 0.5 * np.eye(46))
    check(a.real + 1j * a.imag, x)
    check(latko.multiply(a, b, alpha=2, beta=3j, c=b), 2 * x @ y + 3j * y)
    on_diagonal = scipy.linalg.block_diag(*(np.ones((n, n)) for n in BLOCKS * 2))
    pattern = BlockMatrix.from_scipy(on_diagonal, BLOCKS)
    check(latko.multiply(a, b, beta=0, c=pattern, keep_pattern=True), x @ y * on_diagonal)
    check(a.block_diagonal(), x * on_diagonal)
    assert pattern.stored_blocks() == 6 and pattern.filtered(6).stored_blocks() == 2
    np.testing.assert_array_equal(a.diagonal(), x.diagonal())
    assert a.largest_element() == pytest.approx(np.abs(x).max())
    for vectors in (gaussian(46), gaussian((46, 3)).real, np.ones((46, 0))):
        np.testing.assert_allclose(a @ vectors, x @ vectors, atol=1e-12)
    check(a, x, 0)


@pytest.mark.parametrize("form", ["coo", "csc", "bsr", "lil", "dok"])
def test_each_form_of_scipy(form):
    x = sparse(40, 21)
    check(BlockMatrix.from_scipy(scipy.sparse.csr_matrix(x).asformat(form)), x.toarray(), 0)


def test_repeats_integers_and_nothing():
    repeats = scipy.sparse.coo_array(([1, 2, 4], ([0, 0, 2], [1, 1, 0])), shape=(3, 3))
    check(BlockMatrix.from_scipy(repeats, [2, 1]), [[0, 3, 0], [0, 0, 0], [4, 0, 0]], 0)
    empty = BlockMatrix.from_scipy(scipy.sparse.csr_array((4, 4)), 2)
    assert (empty @ empty).to_scipy().nnz == 0


def test_each_rank_may_keep_to_its_own_blocks():
    x = sparse()
    own = BlockMatrix.from_scipy(x, BLOCKS).to_scipy(local=True)
    assert (own.nnz < x.nnz) == (latko.rank_count() > 1)
    check(BlockMatrix.from_scipy(own, BLOCKS, local=True), x.toarray(), 0)
    if latko.rank_count() > 1:
        with pytest.raises(latko.InputError, match="different matrices"):
            BlockMatrix.from_scipy(own, BLOCKS)


@pytest.mark.skipif(latko.rank_count() == 1, reason="it takes two to differ")
def test_ranks_that_differ_only_in_a_phase_are_refused():
    phase = np.exp(1j * latko.rank())
    ring = np.roll(np.eye(8), 1, axis=0)
    with pytest.raises(latko.InputError, match="different matrices"):
        BlockMatrix.from_scipy(phase * ring + ring.T / phase, 2)
    with pytest.raises(latko.InputError, match="different vectors"):
        BlockMatrix.from_scipy(ring, 2) @ np.full(8, phase)
    check(BlockMatrix.from_scipy(ring * (1 + 1e-15 * latko.rank()), 2), ring)


def test_bad_input():
    a = BlockMatrix.from_scipy(sparse(), BLOCKS)
    assert repr(a) == "<latko.BlockMatrix of float64: 46 x 46 in 6 x 6 blocks>"
    for call, error, text in [
            (lambda: BlockMatrix.from_scipy(sparse(), [4]), latko.InputError, "46"),
            (lambda: BlockMatrix.from_scipy([[1.0]]), TypeError, "SciPy"),
            (lambda: BlockMatrix.from_scipy(np.ones(3)), latko.InputError, r"\(rows, columns\)"),
            (lambda: BlockMatrix.from_scipy(np.array([["a"]])), TypeError, "float64"),
            (lambda: a @ BlockMatrix.from_scipy(sparse(), 23), latko.InputError, "blocks"),
            (lambda: a @ np.ones(45), latko.InputError, r"\(46,\)"),
            (lambda: a @ sparse(), TypeError, "from_scipy"),
            (lambda: a * a, TypeError, "unsupported"),
            (lambda: latko.chebyshev_expansion(a.identity(), str), TypeError, "returns"),
            (lambda: a / 0, latko.InputError, "zero"),
            (lambda: a.astype(int), TypeError, "float32, float64 or complex128"),
            (lambda: (1j * a).astype(float), latko.InputError, "real"),
            (lambda: latko.inverse(a), latko.InputError, "Hermitian|symmetric")]:
        with pytest.raises(error, match=text):
            call()


@pytest.mark.parametrize("name", ["a.mtx", "a.mtx.gz", "a.h5"])
def test_files(folder, name):
    x = sparse(dtype=complex)
    latko.write_matrix(folder / name, BlockMatrix.from_scipy(x, BLOCKS))
    stored = latko.read_matrix(folder / name)
    assert stored.row_blocks == (BLOCKS * 2 if name == "a.h5" else [16, 16, 14])
    check(stored, x.toarray(), 0)
    with pytest.raises(latko.InputError, match="complex"):
        latko.read_matrix(folder / name, dtype=float)


def hermitian(dtype, shift, seed=1):
    x = sparse(dtype=dtype, seed=seed).toarray() / 8
    return x + x.conj().T + np.diag(np.resize(shift, 46))


@pytest.mark.parametrize("dtype", [float, complex])
@pytest.mark.parametrize("function, scalar, shift", [
    (latko.inverse, np.reciprocal, [2, -2]), (latko.sign, np.sign, [2, -2]),
    (latko.square_root, np.sqrt, 2), (latko.inverse_square_root, lambda x: x ** -0.5, 2),
    (latko.exponential, np.exp, 0), (lambda a: latko.chebyshev_expansion(a, np.cos), np.cos, 0),
    (lambda a: latko.chebyshev_series(a, [1, 0, 1], (-2, 2)), lambda x: x * x / 2, 0)])
def test_functions(dtype, function, scalar, shift):
    x = hermitian(dtype, shift)
    values, vectors = np.linalg.eigh(x)
    a = BlockMatrix.from_scipy(x, BLOCKS)
    low, high = a.spectral_bounds()
    assert low <= values[0] and values[-1] <= high
    check(function(a).matrix, vectors * scalar(values) @ vectors.conj().T, 1e-9)


@pytest.mark.parametrize("dtype", [float, complex])
def test_density(dtype):
    x, y = hermitian(dtype, [2, -2]), hermitian(float, 2, seed=2)
    values, vectors = scipy.linalg.eigh(x, y)
    h, s = BlockMatrix.from_scipy(x, BLOCKS), BlockMatrix.from_scipy(y, BLOCKS)
    cold = latko.DensitySolver(s).solve(h, 23, energy_weighted=True)
    filled = vectors[:, :23]
    check(cold.matrix, filled @ filled.conj().T, 1e-9)
    check(cold.energy_weighted, filled * values[:23] @ filled.conj().T, 1e-9)
    assert cold.energy == pytest.approx(values[:23].sum())
    warm = latko.density_matrix(h, 20.5, overlap=s, temperature=0.2)
    occupation = 1 / (1 + np.exp((values - warm.chemical_potential) / 0.2))
    assert occupation.sum() == pytest.approx(20.5)
    check(warm.matrix, vectors * occupation @ vectors.conj().T, 1e-7)
