#!/usr/bin/env python3
"""Measures how long the program takes to refuse a deck past each limit, and to check large valid ones.

    tests/deck/measure_limits.py PROGRAM [PART OF A CASE'S NAME...]

Prints the CPU seconds and peak memory of `PROGRAM -check`. Needs GNU time, NumPy and h5py.
"""

import math
import os
import random
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

JUNK = 30_000_000
START = "units: mm\nfrequency: 3 GHz\nplane_wave: {from: {theta: 0}}\n"
OTH = "OpenTHFD 1 0\nxmesh = 0 50 1\nymesh = 0 50 1\nzmesh = 0 50 1\nfrequency = 1e8 1e8 0\nplanewave = 0 0 1\n"
STL = START + "geometry: [{material: pec, stl: {file: data}}]"
TABLE = START + "materials: {a: {table: {file: data}}}"
VOXELS = START + "geometry: [{voxels: {file: data, dataset: eps, from: [0, 0, 0], to: [9, 9, 9]}}]"
GLOBE = STL + "\nmaterials: {a: {eps: 2.25}}\nmesh: {x: &a {lines: [-50, 50], cells: 200}, y: *a, z: *a}"
HELIX = "{material: pec, helix: {from: [0, 0, 0], to: [0, 0, 1], radius: 1, turns: 1e6}}"
CUBE = "box: {from: [0, 0, 0], to: [1, 1, 1]}"


def filled(text, size=JUNK):
    return text * (size // len(text))


def numbered(pattern, count):
    return "".join(pattern % i for i in range(count))


def noise(size=JUNK):
    return random.Random(1).randbytes(size)


def sparse(start, size):
    def write(path):
        path.write_bytes(start)
        os.truncate(path, size)

    return write


def voxels(shape, distinct=False):
    def write(path):
        import h5py
        import numpy

        with h5py.File(path, "w") as file:
            array = file.create_dataset("eps", shape, "c8", chunks=True)
            if distinct:
                rows = numpy.random.default_rng(1).uniform(1, 80, (2, 100, shape[2]))
                array[0, :100] = rows[0] - 1j * rows[1]

    return write


def corners(count):
    return [(i % 47, i // 47 % 47, i // 47**2) for i in range(count)]


def boxes(count):
    line = "  - {material: pec, box: {from: [%d, %d, %d], to: [%d.5, %d.5, %d.5]}}\n"
    return START + "geometry:\n" + "".join(line % (corner * 2) for corner in corners(count))


def oth_boxes(count):
    line = "geometry = 1 1 %g %g %g %g %g %g\n"
    return OTH + "".join(line % tuple((x + end) / 50 for x in c for end in (0, 1)) for c in corners(count))


def copies(material, counts):
    return f"  - {{material: {material}, {CUBE}, repeat: {{count: {counts}, step: [2, 2, 2]}}}}\n"


def repeated(counts, bodies=1):
    return START + "materials: {a: {eps: 4}}\ngeometry:\n" + copies("a", counts) * bodies


def spheres(counts):
    body = "{material: pec, sphere: {center: [0, 0, 0], radius: 1}, repeat: {count: %s, step: [2, 2, 2]}}"
    mesh = ", ".join(f"{axis}: {{lines: [-1, {2 * n - 1}], cells: {6 * n}}}" for axis, n in zip("xyz", counts))
    return START + f"mesh: {{{mesh}}}\ngeometry: [{body % counts}]"


def layout(count: int, kind: str) -> str:
    """A layer of polygons with 40 corners each: square combs, round pads, or pads that overlap in rows or a net."""
    generator = random.Random(1)
    side = math.isqrt(count - 1) + 1
    lines = []
    for n in range(count):
        if kind == "combs":
            tops = [0.25 + 0.125 * generator.randrange(2) + 0.375 * (i % 2) for i in range(19)]
            points = [(0.76, 0.0)] + [(0.04 * (19 - i - end), top) for i, top in enumerate(tops) for end in (0, 1)]
            points.append((0.0, 0.0))
        else:
            width = generator.uniform(0.3, 0.4) + 0.25 * (kind != "pads")
            height = generator.uniform(0.3, 0.4) + 0.25 * (kind == "net")
            points = [(width * math.cos(i * math.pi / 20), height * math.sin(i * math.pi / 20)) for i in range(40)]
        polygon = ", ".join(f"[{n % side + x:.4f}, {n // side + y:.4f}]" for x, y in points)
        lines.append(f"  - {{material: pec, prism: {{axis: z, range: [0, 0], polygon: [{polygon}]}}}}\n")
    return START + "geometry:\n" + "".join(lines)


def globe(path, rings=500):
    import numpy as np

    theta, phi = np.meshgrid(np.linspace(0, np.pi, rings + 1), np.linspace(0, 2 * np.pi, 2 * rings + 1))
    grid = 45 * np.stack([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)], -1)
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    facets = np.zeros(4 * rings**2, [("vectors", "<f4", (4, 3)), ("spare", "<u2")])
    facets["vectors"][:, 1:] = np.stack([a, b, c, a, c, d], -2).reshape(-1, 3, 3)
    path.write_bytes(b" " * 80 + struct.pack("<I", len(facets)) + facets.tobytes())


def aliases():
    levels = (f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(9))
    return START + "a0: &a0 [1]\n" + "".join(levels)


# By name: the deck, and the file that it may import.
CASES = {
    "size": lambda: (sparse(b"a", 1 << 32),),
    "yaml values in a list": lambda: (START + "geometry:\n  - [" + filled("1,"),),
    "yaml values in lines": lambda: (START + "geometry:\n" + filled("- [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]\n"),),
    "yaml one value": lambda: (filled("junk "),),
    "yaml top keys": lambda: (numbered("k%d: 1\n", 990_000),),
    "yaml junk: prose": lambda: (filled("some words, and then some more words\n"),),
    "yaml junk: noise": lambda: (b"a:" + noise(),),
    "yaml lines": lambda: (filled("\n"),),
    "yaml nesting of brackets": lambda: ("a: " + filled("["),),
    "yaml nesting of lists": lambda: ("a:\n" + "- " * 3_000_000,),
    "yaml nesting in an expression": lambda: (START + "pml: {cells: " + "(" * 60_000 + "}",),
    "yaml aliases": lambda: (aliases(),),
    "yaml materials": lambda: (START + "materials:\n" + numbered("  m%d: {eps: 2, sigma: 1}\n", 900_000),),
    "yaml frequencies in a list": lambda: ("frequency: [" + numbered("1%d, ", 3_000_000) + "]",),
    "yaml frequencies in a range": lambda: ("frequency: {from: 1, to: 2, points: 1e9}",),
    "yaml bodies": lambda: (repeated([1000, 1000, 1000]),),
    "yaml bodies, after 100,000 others": lambda: (boxes(100_000) + copies("pec", [999] * 3),),
    "yaml cells": lambda: (START + "mesh: {x: &a {lines: [0, 1], cells: 1e5}, y: *a, z: *a}",),
    "yaml cells, automatic": lambda: (repeated([100_000, 1, 1]),),
    "yaml cells, automatic, most bodies": lambda: (repeated([100_000, 20, 1]),),
    "yaml corners": lambda: (START + f"geometry: [{HELIX}]",),
    "oth words in a line": lambda: (OTH + "xmesh = " + filled("1 "),),
    "oth words in lines": lambda: (OTH + "a = 1 2 3\n" * 990_000,),
    "oth junk: keywords": lambda: (OTH + numbered("k%d = 1\n", 990_000),),
    "oth junk: prose": lambda: (OTH + filled("some words, and then some more words\n"),),
    "oth junk: accents": lambda: (OTH + "name = \u00e9 a b\n" * 990_000,),
    "oth junk: Latin-1": lambda: (OTH.encode() + b"name = \xe9 a b\n" * 990_000,),
    "oth junk: noise": lambda: (OTH.encode() + noise(),),
    "oth lines": lambda: (filled("\n"),),
    "oth materials": lambda: (OTH + "material = 1 2 0 1 0\n" * 500_000,),
    "oth frequencies": lambda: (OTH + "frequency = 1 2 1000000000",),
    "oth cells": lambda: (OTH + "".join(f"{axis}mesh = 0 100000 1\n" for axis in "xyz"),),
    "stl size": lambda: (STL, sparse(b" " * 80 + struct.pack("<I", 22_000_000), 84 + 50 * 22_000_000)),
    "stl junk: binary": lambda: (STL, sparse(b"PK", 1_000_000_000)),
    "stl junk: words": lambda: (STL, "solid\nvertex 0 0 0\n" + filled("a ")),
    "stl junk: lines": lambda: (STL, "solid\nvertex 0 0 0\n" + filled("\n")),
    "table size": lambda: (TABLE, filled("1,1,1\n")),
    "table junk: commas": lambda: (TABLE, filled("1,", 4_000_000)),
    "table junk: lines": lambda: (TABLE, filled("some words, and then more\n", 4_000_000) + "1,1,1,1"),
    "table junk: noise": lambda: (TABLE, b"ab" + noise(4_000_000)),
    "voxels count": lambda: (VOXELS, voxels((1000, 1000, 1000))),
    "voxels values": lambda: (VOXELS, voxels((1, 10_000, 10_000), distinct=True)),
    "voxels junk": lambda: (VOXELS, noise()),
    "valid yaml, 10,000 boxes": lambda: (boxes(10_000),),
    "valid yaml, 100,000 boxes": lambda: (boxes(100_000),),
    "valid yaml, 10,000 copies": lambda: (repeated([25, 20, 20]),),
    "valid yaml, 100,000 copies": lambda: (repeated([50, 50, 40]),),
    "valid yaml, 100,000 spheres": lambda: (spheres([50, 50, 40]),),
    "valid yaml, spheres, planned": lambda: (spheres([50, 50, 40]),),
    "valid stl": lambda: (GLOBE, globe),
    "valid stl, metal, -geom": lambda: (GLOBE, globe),
    "valid stl, glass, -geom": lambda: (GLOBE.replace("pec", "a"), globe),
    "oth valid, 10,000 boxes": lambda: (oth_boxes(10_000),),
    "oth valid, 100,000 boxes": lambda: (oth_boxes(100_000),),
    **{
        f"valid layout, {count:,} polygons, {kind}": lambda count=count, kind=kind: (layout(count, kind),)
        for kind in ("pads", "combs", "rows", "net")
        for count in (5_000, 50_000)
    },
}


def measure(program, name, folder):
    deck = folder / ("deck.oth" if name.startswith("oth") else "deck.yaml")
    for path, contents in zip((deck, folder / "data"), CASES[name]()):
        if callable(contents):
            contents(path)
        else:
            path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
    command = ["time", "-f", "%U %S %M", program, "-geom" if "-geom" in name else "-check", "-n", "1", deck.name]
    if name.startswith("valid") and "planned" not in name:
        # Without a preconditioner there is no solve to plan, which leaves reading and meshing.
        command += ["-set", "solver.preconditioner=none"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    *messages, figures = run.stderr.splitlines()
    user, system, kib = map(float, figures.split())
    outcome = messages[-2][:130] if run.returncode else "accepted"
    print(f"{name:36} {user + system:5.2f} s {kib * 1024 / 1e6:5.0f} MB  {outcome}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for case in CASES:
        if any(part in case for part in sys.argv[2:] or [""]):
            with tempfile.TemporaryDirectory() as scratch:
                measure(os.path.abspath(sys.argv[1]), case, Path(scratch))
