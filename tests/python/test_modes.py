import numpy as np
import oth
import pytest
from pytest import approx

C0 = 299792458


def test_eigenmodes_come_with_their_fields_on_a_mesh_made_for_them():
    results = oth.solve(
        {
            "units": "mm",
            "boundary": "pec",
            "mesh": {"region": {"from": [0, 0, 0], "to": [20, 30, 0]}, "z": {"lines": [0, 1]}},
            "eigenmodes": {"near": "4 GHz", "count": 2},
            "outputs": {"planes": [{"z": 0}], "volume": True},
        },
        device="cpu",
    )
    assert results.eigenmodes.hz.values == approx(C0 / 2 * np.hypot(1 / 0.02, np.array([1, 2]) / 0.03), rel=2e-3)
    assert np.isinf(results.eigenmodes.q).all()
    for region in ("plane_1", "volume"):
        ez = results.fields(region, mode=2).e.sel(component="z").isel(z=0)
        shape = np.sin(2 * np.pi * ez.y / 0.03) * np.sin(np.pi * ez.x / 0.02)
        assert abs(float((ez.real * shape).sum())) == approx(np.linalg.norm(ez) * np.linalg.norm(shape), rel=1e-4)
    assert "Mode 2" in results.report.html
    with pytest.raises(ValueError, match="no mode 3"):
        results.fields(mode=3)


def test_a_line_current_sends_a_beam_the_share_of_its_angle():
    results = oth.solve(
        {
            "units": "um",
            "wavelength": 1,
            "boundary": {"y": "pec"},
            "mesh": {"y": {"lines": [0, 0.1]}},
            "currents": [{"at": [0, 0.05, 0], "moment": [0, 1e-9, 0]}],
            "beam": {"focus": [0, 0, 0], "waist": 2, "from": {"theta": 20}, "polarization": "phi"},
        },
        device="cpu",
    )
    # The overlap of an even pattern with a Gaussian of the divergence 1 / (2 pi).
    assert results.beam_coupling.sel(source="currents").item() == approx((2 * np.pi) ** -1.5, rel=0.02)


def test_port_modes_alone_are_those_of_a_metal_guide():
    results = oth.modes(
        {
            "units": "mm",
            "frequency": ["6 GHz", "10 GHz"],
            "boundary": {"x": "pec", "y": "pec"},
            "mesh": {"cells_per_wavelength": 60},
            "ports": [{"name": "a", "type": "wave", "from": [0, 0, 0], "to": [22.86, 10.16, 0], "direction": "+z"}],
        }
    )
    modes = results.modes.sel(port="a")
    index = np.sqrt(1 - (C0 / (2 * 22.86e-3 * 1e10)) ** 2)
    assert list(modes.cut_off.values) == [True, False]
    assert modes["index"].values[1] == approx(index, rel=5e-4)
    assert modes.group_index.values == approx([np.nan, 1 / index], rel=5e-4, nan_ok=True)
    assert "Port modes" in results.report.html
