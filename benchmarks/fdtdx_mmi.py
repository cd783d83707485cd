#!/usr/bin/env python3
"""Times fdtdx on the device of inputs/devices/mmi.yaml, and prints one line of JSON.

It has the deck's region and mirror plane, single precision and fdtdx's subpixel smoothing. One pulse gives the first
column of S at every wavelength.
"""

import argparse
import json
import math
import time
from typing import Any

import fdtdx
import jax
import numpy as np

UM = 1e-6
HEIGHT, TAPER, LENGTH, OFFSET = 0.22, 4.0, 5.5, 0.625
REGION = 14.5, 4.4, 1.8
PML_CELLS = 10
CENTRE = fdtdx.WaveCharacter(wavelength=1.55 * UM)


def outlines() -> list[Any]:
    """In metres, from the middle of the device. The guides run on through the PML."""

    def guide(side: int, y: float) -> list[tuple[float, float]]:
        half = [(0, 0.5), (LENGTH / 2, 0.5), (LENGTH / 2 + TAPER, 0.25), (REGION[0], 0.25)]
        return [(side * x, y + w) for x, w in half] + [(side * x, y - w) for x, w in reversed(half)]

    body = [(x * LENGTH / 2, y * 1.25) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return [np.array(points) * UM for points in (body, guide(-1, 0), guide(1, OFFSET), guide(1, -OFFSET))]


def scene(cell: float, wavelengths: list[float], seconds: float) -> tuple[Any, Any, Any]:
    """The objects, arrays and settings. `cell` divides the silicon's half height."""

    def cells(length: float) -> int:
        return 2 * round(length / cell / 2)

    config = fdtdx.SimulationConfig(time=seconds, grid=fdtdx.UniformGrid(spacing=cell * UM), symmetry=(0, 0, 1))
    shape = tuple(cells(length) + 2 * PML_CELLS for length in REGION)
    volume = fdtdx.SimulationVolume(partial_grid_shape=shape, material=fdtdx.Material(permittivity=1.444**2))
    faces, constraints = fdtdx.boundary_objects_from_config(
        fdtdx.BoundaryConfig.from_uniform_bound(thickness=PML_CELLS), volume
    )
    objects = [volume, *faces.values()]

    def add(item: Any, x: float = 0, y: float = 0) -> None:
        objects.append(item)
        corner = [(shape[a] - item.partial_grid_shape[a]) // 2 + round(at / cell) for a, at in enumerate((x, y, 0))]
        constraints.append(item.set_grid_coordinates(axes=(0, 1, 2), sides=("-", "-", "-"), coordinates=tuple(corner)))

    add(
        fdtdx.GDSLayerObject(
            partial_grid_shape=(shape[0], cells(3), cells(HEIGHT)),
            materials={"si": fdtdx.Material(permittivity=3.476**2)},
            material_name="si",
            polygons=outlines(),
            gds_center=(0, 0),
            axis=2,
            thickness=HEIGHT * UM,
            subpixel_smoothing=True,
        )
    )
    pulse = fdtdx.GaussianPulseProfile(center_wave=CENTRE, spectral_width=fdtdx.WaveCharacter(wavelength=15.5 * UM))
    mode = {"direction": "+", "filter_pol": "te"}
    wide, narrow = ((1, cells(width), cells(REGION[2])) for width in (2, 1.6))
    add(fdtdx.ModePlaneSource(partial_grid_shape=wide, wave_character=CENTRE, temporal_profile=pulse, **mode), -7.1)
    waves = tuple(fdtdx.WaveCharacter(wavelength=wavelength * UM) for wavelength in wavelengths)
    for name, size, x, y in (("in", wide, -6.85, 0), ("o1", narrow, 7.1, 0.8), ("o2", narrow, 7.1, -0.8)):
        add(
            fdtdx.ModeOverlapDetector(
                name=name, partial_grid_shape=size, wave_characters=waves, dft_subsample="auto", **mode
            ),
            x,
            y,
        )
    key = jax.random.PRNGKey(0)
    placed, arrays, _, config, _ = fdtdx.place_objects(objects, config, constraints, key)
    arrays, placed, _ = fdtdx.apply_params(arrays, placed, {}, key)
    return placed, arrays, config


def measure(layers: int, count: int, femtoseconds: float) -> dict[str, Any]:
    wavelengths = [1.55] if count == 1 else np.linspace(1.5, 1.6, count).round(6).tolist()
    cell = HEIGHT / 2 / layers
    device = jax.devices()[0].device_kind

    start = time.perf_counter()
    objects, arrays, config = jax.block_until_ready(scene(cell, wavelengths, femtoseconds * 1e-15))
    seconds = {"set-up": time.perf_counter() - start}

    start = time.perf_counter()
    run = jax.jit(lambda arrays, objects: fdtdx.run_fdtd(arrays, objects, config, show_progress=False)[1])
    compiled = run.lower(arrays, objects).compile()
    seconds["compiling"] = time.perf_counter() - start

    start = time.perf_counter()
    final = jax.block_until_ready(compiled(arrays, objects))
    seconds["stepping"] = time.perf_counter() - start

    waves = {name: np.asarray(objects[name].compute_overlap(state)) for name, state in final.detector_states.items()}
    return {
        "device": device,
        "cell_nm": round(1000 * cell, 1),
        "cells": math.prod(final.fields.E.shape[1:]),
        "steps": config.time_steps_total,
        "seconds": {phase: round(taken, 2) for phase, taken in seconds.items()},
        "wavelengths": wavelengths,
        "db": [[round(20 * math.log10(abs(s)), 4) for s in waves[arm] / waves["in"]] for arm in ("o1", "o2")],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layers", type=int, default=3, help="cells in half of the silicon's height (%(default)s)")
    parser.add_argument("--wavelengths", type=int, default=1, help="1.55 um, or so many from 1.5 to 1.6")
    parser.add_argument("--femtoseconds", type=float, default=330, help="of simulated time (%(default)s)")
    options = parser.parse_args()
    print(json.dumps(measure(options.layers, options.wavelengths, options.femtoseconds)))


if __name__ == "__main__":
    main()
