"""Reference solutions that share nothing with oth_cuda. Lengths are in mm and frequencies in GHz."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse, special
from scipy.sparse.linalg import spsolve

LIGHT_SPEED = 299.792458
ETA0 = 376.730313668

Array = Any


@dataclass(frozen=True)
class Iris:
    """A wall across a rectangular guide, open over its whole height from `left` to `right`."""

    start: float
    thickness: float
    left: float
    right: float


def _admittances(width: float, modes: int, ghz: float) -> Array:
    """The decay constants of the modes sin(n pi x / width), to which their admittances are in proportion."""
    cutoffs = np.arange(1, modes + 1) * np.pi / width
    return np.sqrt(cutoffs**2 - (2 * np.pi * ghz / LIGHT_SPEED) ** 2 + 0j)


def _section(decay: Array, length: float) -> tuple[Array, Array]:
    """The own and the mutual admittance of a length of guide, by mode."""
    passed = np.exp(-decay * length)
    return decay * (1 + passed**2) / (1 - passed**2), -2 * decay * passed / (1 - passed**2)


def _overlaps(width: float, modes: int, iris: Iris) -> Array:
    """Of the guide's modes with the window's, which reach the same wavenumber."""
    opening = iris.right - iris.left
    outer = np.arange(1, modes + 1)[:, None] * np.pi / width
    inner = np.arange(1, max(2, round(modes * opening / width)) + 1) * np.pi / opening

    def mean_cosine(wavenumber: Array) -> Array:
        return np.cos(wavenumber * opening / 2 + outer * iris.left) * np.sinc(wavenumber * opening / (2 * np.pi))

    return np.sqrt(opening / width) * (mean_cosine(outer - inner) - mean_cosine(outer + inner))


def iris_waves(width: float, irises: Sequence[Iris], ghz: float, modes: int = 120) -> tuple[float, float]:
    """|S11| and |S21|. The unknowns are the fields in both faces of each window, where the currents must balance."""
    decay = _admittances(width, modes, ghz)
    overlaps = [_overlaps(width, modes, iris) for iris in irises for _ in range(2)]
    ends = np.cumsum([0] + [overlap.shape[1] for overlap in overlaps])
    faces = [slice(first, last) for first, last in pairwise(ends)]
    matrix = np.zeros((ends[-1], ends[-1]), complex)

    def join(a: int, b: int, admittance: Array) -> None:
        matrix[faces[a], faces[b]] += overlaps[a].T @ (admittance[:, None] * overlaps[b])

    last = len(faces) - 1
    join(0, 0, decay)
    join(last, last, decay)
    for n, iris in enumerate(irises):
        own, mutual = _section(_admittances(iris.right - iris.left, overlaps[2 * n].shape[1], ghz), iris.thickness)
        before = _section(decay, iris.start - irises[n - 1].start - irises[n - 1].thickness) if n else None
        for a in range(2):
            for b in range(2):
                matrix[faces[2 * n + a], faces[2 * n + b]] += np.diag(own if a == b else mutual)
                if before:
                    join(2 * n - a, 2 * n - b, before[a != b])
    source = np.zeros(ends[-1], complex)
    source[faces[0]] = 2 * decay[0] * overlaps[0][0]
    field = np.linalg.solve(matrix, source)
    return float(abs(overlaps[0][0] @ field[faces[0]] - 1)), float(abs(overlaps[last][0] @ field[faces[last]]))


@dataclass(frozen=True)
class Rectangle:
    left: float
    right: float
    bottom: float
    top: float


@dataclass(frozen=True)
class Line:
    """The cross section of a strip in a metal box, whose floor carries a substrate."""

    box: Rectangle
    strip: Rectangle
    substrate_top: float
    permittivity: float
    grounds: tuple[Rectangle, ...] = ()


def _clustered(marks: Sequence[float], cells: int) -> Array:
    """Nodes that crowd towards each mark as a fourth power, which restores second order at the edges of metal."""
    half = np.linspace(0, 1, cells // 2 + 1)[1:] ** 4 / 2
    shares = np.concatenate([half, 1 - half[-2::-1], [1]])
    stops = sorted(set(marks))
    return np.concatenate([stops[:1], *(low + (high - low) * shares for low, high in pairwise(stops))])


def _capacitance(line: Line, permittivity: float, cells: int) -> float:
    """Over that of vacuum, from the energy of the potential on bilinear elements."""
    parts = [line.box, line.strip, *line.grounds]
    x = _clustered([side for part in parts for side in (part.left, part.right)], cells)
    y = _clustered([line.substrate_top, *(side for part in parts for side in (part.bottom, part.top))], cells)

    def stiffness_and_mass(nodes: Array, weights: Array) -> tuple[Array, Array]:
        widths = np.diff(nodes)
        shape = (len(widths), len(nodes))
        step, mean = sparse.diags([-1.0, 1.0], [0, 1], shape), sparse.diags([0.5, 0.5], [0, 1], shape)
        mass = mean.T @ sparse.diags(weights * widths) @ mean + step.T @ sparse.diags(weights * widths / 12) @ step
        return step.T @ sparse.diags(weights / widths) @ step, mass

    stiff_x, mass_x = stiffness_and_mass(x, np.ones(len(x) - 1))
    stiff_y, mass_y = stiffness_and_mass(y, np.where((y[1:] + y[:-1]) / 2 < line.substrate_top, permittivity, 1))
    energy = (sparse.kron(stiff_x, mass_y) + sparse.kron(mass_x, stiff_y)).tocsr()

    def nodes_in(part: Rectangle, margin: float = 1e-12) -> Array:
        across = (x > part.left - margin) & (x < part.right + margin)
        return np.outer(across, (y > part.bottom - margin) & (y < part.top + margin)).ravel()

    potential = nodes_in(line.strip).astype(float)
    free = nodes_in(line.box, -1e-12)
    for metal in parts[1:]:
        free &= ~nodes_in(metal)
    potential[free] = spsolve(energy[free][:, free].tocsc(), -(energy @ potential)[free])
    return float(potential @ energy @ potential)


def line_impedance(line: Line, cells: int = 20) -> float:
    """Quasi-static, extrapolated from two grids."""

    def extrapolated(permittivity: float) -> float:
        return (4 * _capacitance(line, permittivity, 2 * cells) - _capacitance(line, permittivity, cells)) / 3

    return float(ETA0 / np.sqrt(extrapolated(line.permittivity) * extrapolated(1)))


def surface_resistance(siemens_per_metre: float, ghz: float) -> float:
    return float(np.sqrt(np.pi * ghz * 1e9 * 4e-7 * np.pi / siemens_per_metre))


def metal_sphere_absorption(radius: float, siemens_per_metre: float, ghz: float) -> float:
    """In square metres: the heat of the currents that Mie's series gives on a perfect conductor."""
    size = 2 * np.pi * ghz / LIGHT_SPEED * radius
    n = np.arange(1, int(size) + 10)

    def hankel(derivative: bool) -> Array:
        return special.spherical_jn(n, size, derivative) - 1j * special.spherical_yn(n, size, derivative)

    currents = abs(size * hankel(False)) ** -2 + abs(hankel(False) + size * hankel(True)) ** -2
    loss = surface_resistance(siemens_per_metre, ghz) / ETA0
    return float(2 * np.pi * (1e-3 * radius / size) ** 2 * loss * np.sum((2 * n + 1) * currents))
