import numpy as np
import pytest

import latko
from support import DATA, gaussian

SHAPE = (2, 12, 8, 6, 4, 4, 3)


def own_block(geometry):
    return tuple(slice(first, first + extent)
                 for first, extent in zip(geometry.origin[::-1], geometry.local_size[::-1]))


def test_links_are_in_the_order_of_the_file(gauge):
    content = (DATA / "su3_a.nersc").read_bytes()
    stored = np.frombuffer(content.split(b"END_HEADER\n")[1], ">c16").reshape(12, 8, 6, 4, 4, 3, 3)
    np.testing.assert_array_equal(gauge.numpy(), stored)
    np.testing.assert_array_equal(gauge.numpy(local=True), stored[own_block(gauge.geometry)])
    again = latko.GaugeField.from_array(stored, gauge.geometry)
    assert latko.plaquette(again) == latko.plaquette(gauge)


def test_a_point_source_has_its_one_where_the_axes_say(dirac):
    found = np.argwhere(latko.point_sources(dirac, (1, 2, 3, 7)).numpy())
    assert found.tolist() == [[v, 7, 3, 2, 1, v // 3, v % 3] for v in range(12)]


@pytest.mark.parametrize("keys, shape", [
    ({"action": "wilson"}, SHAPE),
    ({"action": "wilson", "rep": "adjoint"}, (2, 12, 8, 6, 4, 4, 8)),
    ({"action": "staggered"}, (2, 12, 8, 6, 4, 1, 3)),
    ({"action": "mobius", "ls": 6}, (2, 12, 8, 6, 4, 6, 4, 3))])
def test_arrays_are_those_of_the_hdf5_files(gauge, folder, keys, shape):
    values = gaussian(shape)
    field = latko.Field.from_array(values, latko.Dirac(gauge, mass=0.1, **keys))
    assert field.shape == shape
    np.testing.assert_array_equal(np.asarray(field), values)
    latko.write_spinors(folder / "set.h5", field)
    assert values.tobytes() in (folder / "set.h5").read_bytes()
    np.testing.assert_array_equal(latko.read_spinors(folder / "set.h5", gauge.geometry), values)


def test_the_hop_in_numpy(gauge):
    """The staggered operator reads like its formula."""
    psi = gaussian((1, 12, 8, 6, 4, 1, 3))
    dirac = latko.Dirac(gauge, action="staggered", mass=0.3, boundary=[1, 1, 1, 1])
    out = (dirac @ latko.Field.from_array(psi, dirac)).numpy()
    back = dirac.apply(latko.Field.from_array(psi, dirac), dagger=True).numpy()
    np.testing.assert_allclose(out + back, 4 * 0.3 * psi, atol=1e-13)


@pytest.mark.parametrize("form", [
    np.asfortranarray, lambda a: a.astype(">c16"), lambda a: a.repeat(2, axis=-1)[..., ::2],
    lambda a: a.astype(np.complex64)])
def test_any_form_of_a_host_array_is_taken(dirac, form):
    values = form(gaussian(SHAPE))
    values.flags.writeable = False
    np.testing.assert_array_equal(latko.Field.from_array(values, dirac).numpy(), values)


def test_a_rank_may_give_its_own_block(dirac):
    values = gaussian(SHAPE)
    block = values[(slice(None), *own_block(dirac.geometry))]
    field = latko.Field.from_array(block, dirac)
    assert field.local_shape == block.shape
    np.testing.assert_array_equal(field.numpy(), values)


@pytest.mark.skipif(latko.rank_count() == 1, reason="it takes two to differ")
def test_whole_arrays_must_be_the_same_on_all_ranks(dirac):
    with pytest.raises(latko.InputError, match="different arrays"):
        latko.Field.from_array(gaussian(SHAPE, seed=latko.rank()), dirac)


def test_a_wrong_array_is_told_the_right_one(gauge, dirac):
    with pytest.raises(latko.InputError, match=r"\(2, 4, 6, 8, 12, 4, 3\).*\(2, 12, 8, 6, 4, 4, 3"):
        latko.Field.from_array(gaussian((2, 4, 6, 8, 12, 4, 3)), dirac)
    with pytest.raises(ValueError, match=r"\(1, 12, 8, 6, 4, 4, 3\).*\[vector, t, z"):
        latko.Field.from_array(gaussian(SHAPE[1:]), dirac)
    with pytest.raises(TypeError, match="complex128 or complex64, not float64"):
        latko.Field.from_array(np.zeros(SHAPE), dirac)
    with pytest.raises(TypeError, match="not list"):
        latko.Field.from_array([1j], dirac)
    with pytest.raises(latko.InputError, match=r"\(12, 8, 6, 4, 4, 3, 3\)"):
        latko.GaugeField.from_array(np.moveaxis(gauge.numpy(), 4, 0), gauge.geometry)
    with pytest.raises(latko.InputError, match=r"not SU\(3\)"):
        latko.GaugeField.from_array(-gauge.numpy(), gauge.geometry)


def test_algebra_is_that_of_the_arrays(dirac):
    a, b = gaussian(SHAPE, 1), gaussian(SHAPE, 2)
    x, y = (latko.Field.from_array(values, dirac) for values in (a, b))
    combined = np.float64(2) * x - y * 1j + -x
    assert isinstance(combined, latko.Field)
    np.testing.assert_allclose(combined.numpy(), a - 1j * b, atol=1e-14)
    np.testing.assert_allclose(x.dot(y), (a.conj() * b).reshape(2, -1).sum(axis=1))
    np.testing.assert_allclose(x.norm2(), [np.vdot(v, v).real for v in a])
    np.testing.assert_array_equal(x[-1].numpy(), a[1:])
    np.testing.assert_array_equal(x[:1].numpy(), a[:1])
    np.testing.assert_array_equal(x.numpy(), a)
    assert len(list(x)) == 2
    with pytest.raises(latko.InputError):
        x + y[0]


@pytest.mark.skipif(latko.backend in ("cuda", "hip"), reason="NumPy takes no array of a GPU")
def test_dlpack_gives_a_copy_that_outlives_the_field(dirac):
    field = latko.Field.from_array(gaussian(SHAPE), dirac)
    expected = field.numpy(local=True)
    before = latko.profile()
    array = np.from_dlpack(field)
    del field
    np.testing.assert_array_equal(array, expected)
    assert latko.profile().device_to_host.bytes == before.device_to_host.bytes
    del array
    assert latko.profile().device_bytes < before.device_bytes


def test_dlpack_refuses_what_it_cannot_do(gauge):
    for request in ({"copy": False}, {"dl_device": (2, 99)}):
        with pytest.raises(BufferError):
            gauge.__dlpack__(**request)
