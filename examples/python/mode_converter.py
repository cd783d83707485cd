#!/usr/bin/env python3
"""Designs a silicon converter from the first TE mode of a guide to its second, from a grey start.

A density on a grid of 40 nm is blurred, and pushed towards 0 and 1 by a step that sharpens from stage to stage.
L-BFGS raises |S21|^2. The result is then made wholly binary, and solved once more as an ordinary deck.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import numpy as np
import oth
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter
from scipy.optimize import minimize

Array = NDArray[np.float64]

SILICON, OXIDE = 3.476**2, 1.444**2
LENGTH, WIDTH, HEIGHT, GUIDE = 2.4, 2.0, 0.22, 0.8
PIXEL, BLUR = 0.04, 0.06
SHAPE = (1, round(WIDTH / PIXEL), round(LENGTH / PIXEL))
SHARPNESS = (4, 8, 16, 32, 64)


def deck(cell: float) -> dict[str, Any]:
    """The upper half of the device: a PMC wall in its middle plane keeps the TE modes."""

    def axis(*lines: float, coarse: tuple[int, ...]) -> dict[str, Any]:
        cells = [np.ceil(span / cell / (2 if n in coarse else 1) - 1e-6) for n, span in enumerate(np.diff(lines))]
        return {"lines": lines, "cells": np.array(cells, dtype=int)}

    def port(name: str, x: float, direction: str, mode: int) -> dict[str, Any]:
        corners = {"from": [x, -WIDTH / 2 - 0.32, 0], "to": [x, WIDTH / 2 + 0.32, 0.91]}
        return {"name": name, "type": "wave", "direction": direction, "mode": mode} | corners

    return {
        "units": "um",
        "wavelength": 1.55,
        "materials": {"silicon": {"eps": SILICON}, "oxide": {"eps": OXIDE}},
        "background": "oxide",
        "boundary": {"zmin": "pmc"},
        "mesh": {
            "x": axis(-0.64, 0, LENGTH, LENGTH + 0.64, coarse=()),
            "y": axis(-WIDTH / 2 - 0.32, -WIDTH / 2, WIDTH / 2, WIDTH / 2 + 0.32, coarse=(0, 2)),
            "z": axis(0, HEIGHT / 2, 0.27, 0.91, coarse=(2,)),
        },
        "geometry": [{"material": "silicon", "layer": {"y": [-GUIDE / 2, GUIDE / 2], "z": [0, HEIGHT / 2]}}],
        "ports": [port("in", -0.48, "+x", 1), port("out", LENGTH + 0.48, "-x", 2)],
    }


def blurred(values: Array) -> Array:
    """With mirrored ends, this map is its own transpose."""
    result: Array = gaussian_filter(values, (0, BLUR / PIXEL, BLUR / PIXEL), mode="reflect")
    return result


def optimise(design: oth.Design, steps: int) -> Array:
    """Returns the density."""

    def loss(flat: Array, sharpness: float) -> tuple[float, Array]:
        step = np.tanh(sharpness * (blurred(flat.reshape(SHAPE)) - 0.5))
        scale = (SILICON - OXIDE) / 2 / np.tanh(sharpness / 2)
        eps = (SILICON + OXIDE) / 2 + scale * step
        s21 = design.s(eps)[0, 1, 0]
        by_eps = 2 * (s21.conjugate() * design.jacobian(eps, out=1, source=0)[0]).real
        # A grey start is symmetric, so S21 is nearly 0 there. Its magnitude has a slope, where its square has none.
        return -abs(s21), -blurred(by_eps * scale * sharpness * (1 - step**2)).ravel() / (2 * abs(s21))

    density = 0.5 + 0.001 * np.random.default_rng(0).standard_normal(np.prod(SHAPE))
    for sharpness in SHARPNESS:
        result = minimize(
            loss, density, (sharpness,), "L-BFGS-B", jac=True, bounds=[(0, 1)] * density.size, options={"maxfun": steps}
        )
        density = result.x
        print(f"sharpness {sharpness:2}: efficiency {result.fun**2:.1%}, after {design.solves} solves", flush=True)
    return density.reshape(SHAPE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", help="cpu or gpu")
    parser.add_argument("--cell", type=float, default=PIXEL, help="in um (%(default)s)")
    parser.add_argument("--steps", type=int, default=15, help="in each stage (%(default)s)")
    parser.add_argument("--folder", type=Path, default=Path("mode_converter.results"))
    options = parser.parse_args()

    start = time.perf_counter()
    box = [0, -WIDTH / 2, 0], [LENGTH, WIDTH / 2, HEIGHT / 2]
    design = oth.Design(
        deck(options.cell), box, SHAPE, options.device, set={"solver.tolerance": 1e-3}, reciprocity=True
    )
    binary = np.where(blurred(optimise(design, options.steps)) > 0.5, SILICON, OXIDE)

    print(f"binary: efficiency {abs(design.s(binary)[0, 1, 0]) ** 2:.1%}")

    options.folder.mkdir(exist_ok=True)
    final = design.deck(binary, options.folder / "design.h5") | {"solver": {}, "outputs": {"planes": [{"z": 0}]}}
    results = oth.solve(final, device=options.device, folder=options.folder)
    print(f"as a deck of voxels: efficiency {abs(results.s[0, 1, 0]) ** 2:.1%}, in {time.perf_counter() - start:.0f} s")
    print(f"{design.iterations} iterations on {np.prod(design.cells)} cells; see {options.folder}/report.html")


if __name__ == "__main__":
    main()
