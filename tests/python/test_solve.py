import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import oth
import pytest
from pytest import approx

ROOT = Path(__file__).parents[2]
C0, ETA0 = 299792458, 376.730313


def divider(**changes):
    """Two ports in parallel on a plate line that is far shorter than a wave."""
    return {
        "units": "mm",
        "frequency": np.array([1e7, 2e7]),
        "mesh": {axis: {"lines": [0, 4], "cells": [4]} for axis in "xy"} | {"z": {"lines": (0, 1), "cells": [2]}},
        "boundary": {"all": "pmc", "z": "pec"},
        "ports": [
            {"name": "near", "from": [1, 2, 0], "to": [1, 2, 1], "impedance": np.float64(50)},
            {"name": "far $", "from": [3, 2, 0], "to": [3, 2, 1], "impedance": 150},
        ],
    } | changes


@pytest.fixture(scope="module")
def radiator():
    """A point current of 1 mA m along z, at a wavelength of 1 m."""
    return oth.solve(
        {
            "wavelength": 1,
            "mesh": {axis: {"lines": [-0.4, 0.4], "cells": [16]} for axis in "xyz"},
            "currents": [{"at": [0, 0, 0], "moment": [0, 0, 1e-3j]}],
            "outputs": {
                "far_field": {"theta": {"from": 0, "to": 180, "points": 7}, "phi": [0, 90, 180]},
                "planes": [{"z": 0}],
                "lines": [{"axis": "x", "at": [0, 0]}],
                "probes": [[0.3, 0, 0]],
            },
        }
    )


def test_s_comes_as_arrays_and_as_a_network():
    results = oth.solve(divider(), device="cpu")
    assert results.hz == approx([1e7, 2e7]) and results.ports == ["near", "far $"]
    assert results.s.real == approx(np.array([[[0.5, 0.75**0.5], [0.75**0.5, -0.5]]] * 2), abs=1e-5)
    assert results.zin.real == approx(np.array([[150, 50]] * 2), rel=1e-4)
    network = results.network
    assert network.s == approx(results.s) and network.z0[0] == approx([50, 150]) and network.port_names == results.ports
    table = results.to_xarray()
    assert table.s.sel(hz=2e7, port="far $", driven="near") == results.s[1, 1, 0]
    assert table.power_accepted.values == approx(0.75, rel=1e-4)
    assert [line.get_ydata()[0] for line in results.plot_s().lines[:2]] == approx([-6.02, -1.25], abs=0.01)


def test_fields_and_patterns_are_those_of_a_point_current(radiator):
    k, r = 2 * np.pi, 0.3
    expected = ETA0 * k * 1e-3 / (4 * np.pi * r) * (1 + 1 / (1j * k * r) - 1 / (k * r) ** 2) * np.exp(-1j * k * r)
    assert radiator.probes.e.sel(component="z").item() == approx(expected, rel=0.05)
    plane = radiator.fields(hz=C0, source="currents")
    assert plane.e.dims == ("z", "y", "x", "component") and plane.attrs["material_names"][0] == "vacuum"
    assert plane.e.sel(x=r, y=0, method="nearest").sel(component="z").item() == approx(expected, rel=0.05)
    assert radiator.fields("line_1").h.shape == (1, 1, 1, 1, 17, 3)
    directivity = 10 ** (radiator.far_field.directivity_dbi.sel(phi=90).squeeze() / 10)
    assert directivity.values == approx(1.5 * np.sin(np.radians(directivity.theta.values)) ** 2, abs=0.03)


def test_plots_show_the_results(radiator, tmp_path):
    theta, level = radiator.plot_pattern().lines[0].get_data()
    assert abs(theta[np.argmax(level)]) == approx(np.pi / 2) and level.max() == approx(1.76, abs=0.1)
    assert radiator.plot_field("Ez").collections[0].get_array().shape == (17, 17)
    assert radiator.plot_field("H", "line_1").lines[0].get_xdata()[-1] == approx(0.4)
    model = oth.Model(ROOT / "inputs/patch.yaml", set={"mesh.cells_per_wavelength": 8})
    assert {surface.metal for surface in model.surfaces} == {False, True}
    for ax in (model.plot(), model.plot_mesh("y"), radiator.model.plot()):
        ax.figure.savefig(tmp_path / "plot.png", dpi=30)
        assert ax.get_xlabel().startswith("x (m")
    assert radiator.model.cells == (16, 16, 16)
    assert radiator.report.html.startswith("<!DOCTYPE html>") and "<html" not in radiator.report._repr_html_()


def test_files_stay_only_in_a_folder_that_was_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = oth.solve(divider())
    temporary = results.folder
    results.save("copy")
    del results
    gc.collect()
    assert not temporary.exists() and os.listdir() == ["copy"]

    first = oth.solve("copy/deck.yaml", folder="kept", set={"ports.near.impedance": "150 ohm"})
    assert abs(first.s[0, 0, 0]) < 0.01 and (tmp_path / "kept/report.html").exists()
    assert oth.Results("kept").s == approx(first.s)
    oth.solve("copy/deck.yaml", folder="kept")
    with pytest.raises(RuntimeError, match="a later run has replaced"):
        first.report


def test_results_take_their_temporary_files_to_another_process():
    sent = pickle.dumps(oth.solve(divider()))
    gc.collect()
    results = pickle.loads(sent)
    assert results.network.s == approx(results.s) and "near" in results.report.html


def test_errors_are_exceptions_with_the_message_of_the_deck(tmp_path):
    (tmp_path / "bad.yaml").write_text("frequency: 1 GHz\nboundry: pec\n")
    with pytest.raises(oth.DeckError, match=r"bad.yaml:2: .*boundry"):
        oth.solve(tmp_path / "bad.yaml")
    with pytest.raises(oth.DeckError, match=r"(?s)'glass'.*background: glass"):
        oth.Model(divider(background="glass"))
    with pytest.raises(oth.DeckError, match="holds a study"):
        oth.solve(divider(parameters={"f": 1e7}, frequency="f", study={"f": [1e7, 2e7]}))
    with pytest.raises(FileNotFoundError):
        oth.solve(tmp_path / "none.yaml")
    with pytest.raises(oth.ResourceError, match="GPU"):
        oth.solve(divider(), device="gpu:99")
    with pytest.raises(oth.NotConverged, match="did not converge") as caught:
        oth.solve(divider(solver={"preconditioner": "none", "max_iterations": 2}))
    assert not caught.value.results.converged
    with pytest.warns(oth.DeckWarning, match="'near'"):
        oth.solve(divider(), set={"ports.near.from": [1.3, 2, 0], "ports.near.to": [1.3, 2, 1]})


def test_ctrl_c_stops_a_solve_while_other_threads_run(tmp_path):
    endless = divider(frequency={"from": 1e7, "to": 1e9, "points": 50000})
    solving = threading.Event()

    def interrupt():
        solving.wait()
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            oth.solve(endless, folder=tmp_path, progress=lambda state: state.solve > 2 and solving.set())
    finally:
        signal.signal(signal.SIGINT, handler)
    stopped = oth.Results(tmp_path)
    assert not stopped.converged and 0 < len(stopped.hz) < 50000

    seen = []
    assert oth.solve(divider(), progress=seen.append).converged
    assert seen[-1][:2] == (4, 4)


def test_the_folder_of_headers_does_not_hide_the_package():
    assert (ROOT / "oth").is_dir()
    subprocess.run([sys.executable, "-c", "import oth; oth.solve"], cwd=ROOT, check=True)
