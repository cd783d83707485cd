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
