#!/usr/bin/env python3
"""Times a step of an optimisation of the body of inputs/devices/mmi.yaml, and prints one line of JSON."""

import argparse
import json
import time
from pathlib import Path
from statistics import median

import numpy as np
import oth

DECK = Path(__file__).resolve().parents[1] / "inputs" / "devices" / "mmi.yaml"
STEPS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells-per-wavelength", type=float, default=28.5, help="%(default)s gives 6 million cells")
    settings = {"mesh.cells_per_wavelength": parser.parse_args().cells_per_wavelength}
    design = oth.Design(DECK, box=([0, -1.25, 0], [5.5, 1.25, 0.11]), shape=(1, 50, 110), set=settings)
    outputs = [oth.S(1, 0)]
    eps = np.full(design.shape, 11.0)
    values, gradients = [], []
    for _ in range(1 + STEPS):
        start = time.perf_counter()
        s = design.values(eps, outputs)
        values.append(time.perf_counter() - start)
        start = time.perf_counter()
        slope = design.gradient(eps, outputs, 2 * s.conj()).real
        gradients.append(time.perf_counter() - start)
        eps = eps + 0.1 * slope / abs(slope).max()
    seconds = {"first values": values[0], "values": median(values[1:]), "gradient": median(gradients[1:])}
    print(json.dumps({"cells": design.cells, "seconds": seconds}))


if __name__ == "__main__":
    main()
