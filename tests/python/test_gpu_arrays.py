"""DLPack on a GPU. Each test needs its library."""

import numpy as np
import pytest

import latko
from support import gaussian

pytestmark = pytest.mark.skipif(latko.backend not in ("cuda", "hip"), reason="there is no GPU")
SHAPE = (2, 12, 8, 6, 4, 4, 3)


def host_copies():
    totals = latko.profile()
    return totals.device_to_host.count, totals.host_to_device.count


def test_a_propagator_reaches_torch_and_returns_without_the_host(dirac):
    torch = pytest.importorskip("torch")
    x = latko.solve(dirac, latko.point_sources(dirac)).x
    before = host_copies()
    with latko.Profiler(measure_ceilings=False) as profiler:
        tensor = torch.from_dlpack(x)
        back = latko.Field.from_array(2 * tensor, dirac)
    assert host_copies() == before
    assert profiler.result.device_to_host.count == profiler.result.host_to_device.count == 0
    assert tensor.is_cuda and tensor.dtype == torch.complex128
    np.testing.assert_array_equal(tensor.cpu().numpy(), x.numpy(local=True))
    assert host_copies()[0] > before[0]
    np.testing.assert_array_equal(back.numpy(), 2 * x.numpy())


def test_links_go_through_cupy(gauge):
    cupy = pytest.importorskip("cupy")
    links = cupy.from_dlpack(gauge)
    np.testing.assert_array_equal(links.get(), gauge.numpy(local=True))
    single = latko.GaugeField.from_array(links.astype(cupy.complex64), gauge.geometry)
    assert latko.plaquette(single) == pytest.approx(latko.plaquette(gauge), rel=1e-7)


def test_latko_waits_for_torchs_stream(dirac):
    torch = pytest.importorskip("torch")
    tensor = torch.from_dlpack(latko.Field.from_array(gaussian(SHAPE), dirac))
    square = torch.ones(8192, 8192, device="cuda")
    for value in (1, 2, 3):
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            for _ in range(10):
                square @ square
            tensor.fill_(value)
            field = latko.Field.from_array(tensor, dirac)
        assert np.all(field.numpy() == value)


def test_a_wrong_device_array_is_told_the_right_one(dirac):
    torch = pytest.importorskip("torch")
    tensor = torch.from_dlpack(latko.Field.from_array(gaussian(SHAPE), dirac))
    with pytest.raises(TypeError, match="complex128 or complex64, not torch.float64"):
        latko.Field.from_array(tensor.real.contiguous(), dirac)
    with pytest.raises(latko.InputError, match="contiguous"):
        latko.Field.from_array(tensor.transpose(4, 5), dirac)
    np.testing.assert_array_equal(latko.Field.from_array(tensor.cpu(), dirac), gaussian(SHAPE))
