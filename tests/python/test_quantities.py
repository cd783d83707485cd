import numpy as np
import oth
import pytest
from pytest import approx

C0, ETA0 = 299792458, 376.730313
WIDTH = ETA0 / 50


def test_two_matched_lines_give_their_pair_delay_tdr_and_current():
    ports = [
        {"name": name, "from": [x, 0, 0], "to": [x, WIDTH, z], "direction": "+z" if z > 0 else "-z"}
        for name, x, z in (("a", 0, 1), ("b", 0, -1), ("c", 30, 1), ("d", 30, -1))
    ]
    results = oth.solve(
        {
            "units": "mm",
            "frequency": np.arange(1, 13) * 2e8,
            "boundary": {"all": "pmc", "z": "pec"},
            "mesh": {
                "x": {"lines": [0, 30], "cells": [150]},
                "y": {"lines": [0, WIDTH]},
                "z": {"lines": [-1, 0, 1]},
            },
            "geometry": [{"material": "pec", "layer": {"z": [0, 0]}}],
            "ports": ports,
            "pairs": [["a", "b"], ["c", "d"]],
            "drives": [{"name": "even", "weights": {"a": 1, "b": 1}}],
            "outputs": {"tdr": True, "surface_currents": True},
        },
        device="cpu",
    )
    assert np.abs(results.mixed_s["dd"][:, 1, 0]) == approx(1, abs=1e-4)
    assert results.group_delay[:, 2, 0] == approx(0.0299 / C0, rel=1e-3, abs=0)
    assert results.tdr.differential.values == approx(100, abs=0.5)
    assert np.abs(results.active_s[:, 0, :2]).max() < 0.01
    assert np.isnan(results.active_s[:, 0, 2:]).all()
    # One watt on each side of the plate is 0.2 A.
    assert np.abs(results.currents(source="even").current[:, 0]).values == approx(0.4e3 / WIDTH, rel=0.01)


def test_sar_comes_with_the_solve_and_on_its_line():
    results = oth.solve(
        {
            "units": "mm",
            "frequency": 1e9,
            "boundary": {"x": "periodic", "y": "periodic"},
            "mesh": {axis: {"lines": [0, 2]} for axis in "xy"} | {"z": {"lines": [-30, 4], "cells": [17]}},
            "materials": {"mist": {"sigma": 1e-6, "density": 500}},
            "geometry": [{"material": "mist", "layer": {"z": [-26, 0]}}],
            "plane_wave": {"from": {"theta": 0}},
            "outputs": {"sar": True, "lines": [{"axis": "z", "at": [0, 0]}]},
        },
        device="cpu",
    )
    assert results.to_xarray().sar_over_10g_peak.item() == approx(1e-9, rel=1e-4, abs=0)
    assert results.fields().sar.max().item() == approx(1e-9, rel=1e-4, abs=0)
    with pytest.raises(ValueError, match="pairs"):
        _ = results.mixed_s
