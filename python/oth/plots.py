"""The plots of `Model` and `Results`. Each draws into the given axes, or into a new figure."""

import itertools
import re
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter
from mpl_toolkits.mplot3d.art3d import Line3DCollection, Poly3DCollection
from numpy.typing import NDArray

if TYPE_CHECKING:
    from .model import Model, Surface
    from .results import Results

METAL = "#b87333"
ELEMENT = "crimson"
PATTERN_RANGE_DB = 40


def _axes(ax: Any, projection: str | None = None) -> Any:
    return ax or plt.figure(layout="constrained").add_subplot(projection=projection)


def _literal(name: object) -> str:
    """Matplotlib reads text between dollar signs as a formula."""
    return str(name).replace("$", r"\$")


def _rectangles(extents: NDArray[np.float64]) -> NDArray[np.float64]:
    """Four corners for each pair of opposite ones."""
    low, high = extents[:, 0], extents[:, 1]
    first = np.eye(3, dtype=bool)[np.argmax(high > low, axis=1)]
    return np.stack([low, np.where(first, high, low), high, np.where(first, low, high)], axis=1)


def _styled(meshed: "Model", ax: Any) -> list[tuple["Surface", dict[str, Any]]]:
    """Metal comes last, and so on top."""
    colours = itertools.cycle(["C0", "C2", "C4", "C9", "C8", "C6"])
    styled = [
        (surface, {"facecolor": METAL, "alpha": 0.6} if surface.metal else {"facecolor": next(colours), "alpha": 0.2})
        for surface in sorted(meshed.surfaces, key=lambda surface: surface.metal)
    ]
    if styled:
        ax.legend(handles=[Patch(label=_literal(surface.material), **style) for surface, style in styled[-12:]])
    return styled


def model(meshed: "Model", ax: Any) -> Any:
    ax = _axes(ax, "3d")
    unit, metres = meshed.unit
    for surface, style in _styled(meshed, ax):
        if surface.faces.size:
            ax.add_collection3d(Poly3DCollection(_rectangles(surface.faces) / metres, linewidth=0, **style))
        if surface.wires.size:
            ax.add_collection3d(Line3DCollection(surface.wires / metres, color=METAL))
    for name, corners in meshed.elements:
        ax.plot(*(_rectangles(corners[None])[0, [0, 1, 2, 3, 0]] / metres).T, color=ELEMENT)
        ax.text(*corners[1] / metres, _literal(name), color=ELEMENT)
    parts = [part for surface in meshed.surfaces for part in (surface.faces, surface.wires)]
    points = (
        np.concatenate(
            [part.reshape(-1, 3) for part in parts] + [corners for _, corners in meshed.elements]
            or [np.array([lines[[0, -1]] for lines in meshed.lines]).T]
        )
        / metres
    )
    half = np.maximum(np.ptp(points, axis=0), np.ptp(points, axis=0).max() / 5 or 1) / 2
    for axis, centre, reach in zip("xyz", (points.min(axis=0) + points.max(axis=0)) / 2, half, strict=True):
        ax.set(**{f"{axis}lim": (centre - reach, centre + reach), f"{axis}label": f"{axis} ({unit})"})
    ax.set_box_aspect(half)
    return ax


def mesh(meshed: "Model", along: str, ax: Any) -> Any:
    if along not in ("x", "y", "z"):
        raise ValueError(f"along is 'x', 'y' or 'z', not {along!r}")
    ax = _axes(ax)
    unit, metres = meshed.unit
    shown = [axis for axis in range(3) if "xyz"[axis] != along]
    for surface, style in _styled(meshed, ax):
        ax.add_collection(PolyCollection(_rectangles(surface.faces)[..., shown] / metres, linewidth=0, **style))
        on_edge = (surface.faces[:, 0, shown] == surface.faces[:, 1, shown]).any(axis=1) & surface.metal
        strokes = np.concatenate([surface.wires, surface.faces[on_edge]])
        ax.add_collection(LineCollection(strokes[..., shown] / metres, color=METAL))
    for name, corners in meshed.elements:
        ax.plot(*(_rectangles(corners[None])[0, [0, 1, 2, 3, 0]][:, shown] / metres).T, color=ELEMENT)
        ax.annotate(_literal(name), corners[1, shown] / metres, color=ELEMENT)
    u, v = (meshed.lines[axis] / metres for axis in shown)
    ax.vlines(u, v[0], v[-1], color="0.4", linewidth=0.2)
    ax.hlines(v, u[0], u[-1], color="0.4", linewidth=0.2)
    ax.set(xlim=u[[0, -1]], ylim=v[[0, -1]], aspect="equal")
    ax.set(xlabel=f"{'xyz'[shown[0]]} ({unit})", ylabel=f"{'xyz'[shown[1]]} ({unit})")
    return ax


def s_parameters(results: "Results", ax: Any) -> Any:
    """Of more than four ports, those with the first one driven."""
    ports = results.ports
    if not ports:
        raise ValueError("the deck has no ports")
    ax = _axes(ax)
    for j, i in itertools.product(range(len(ports) if len(ports) <= 4 else 1), range(len(ports))):
        level = 20 * np.log10(np.maximum(np.abs(results.s[:, i, j]), 1e-12))
        ax.plot(results.hz, level, "-" if len(level) > 1 else "o", label=_literal(f"S({ports[i]}, {ports[j]})"))
    ax.xaxis.set_major_formatter(EngFormatter("Hz"))
    ax.set(ylabel="|S| (dB)")
    ax.grid(True)
    ax.legend()
    return ax


def pattern(far: Any, ax: Any) -> Any:
    ax = _axes(ax, "polar")
    name = next((name for name in ("rcs", "gain_dbi", "directivity_dbi") if name in far and far[name].count()), None)
    if name is None:
        raise ValueError("this source has no gain or cross section")
    level = 10 * np.log10(np.maximum(far[name], 1e-24)) if name == "rcs" else far[name]
    floor = float(level.max()) - PATTERN_RANGE_DB
    phis = far.phi.values
    for phi in [phi for phi in (0, 90) if phi in phis] or phis[:2]:
        sides = [(sign, level.sel(phi=own).dropna("theta")) for sign, own in ((-1, phi + 180), (1, phi)) if own in phis]
        theta = np.concatenate([sign * np.radians(cut.theta.values[::sign]) for sign, cut in sides])
        values = np.concatenate([cut.values[::sign] for sign, cut in sides])
        ax.plot(theta, np.maximum(values, floor), label=f"φ = {phi:g}°")
    quantity = {"rcs": "Bistatic RCS (dBsm)", "gain_dbi": "Gain (dBi)", "directivity_dbi": "Directivity (dBi)"}[name]
    ax.set(theta_zero_location="N", theta_direction=-1, rlim=(floor, floor + PATTERN_RANGE_DB + 2))
    ax.set_title(f"{quantity} at {EngFormatter('Hz')(float(far.hz))}")
    ax.legend(loc="lower right")
    return ax


def field(fields: Any, component: str, ax: Any) -> Any:
    if not re.fullmatch("[EH][xyz]?", component):
        raise ValueError(f"component is E, H or one of Ex ... Hz, not {component!r}")
    vector = fields[component[0].lower()].squeeze()
    signed = len(component) == 2
    values = vector.sel(component=component[1]).real if signed else np.sqrt((abs(vector) ** 2).sum("component"))
    if values.ndim not in (1, 2):
        raise ValueError("only a plane or a line can be plotted. Cut a volume with results.fields().sel()")
    ax = _axes(ax)
    label = (f"Re {component}" if signed else f"|{component}|") + (" (V/m)" if component[0] == "E" else " (A/m)")
    if values.ndim == 1:
        ax.plot(values[values.dims[0]], values)
        ax.set(ylabel=label)
    else:
        v, u = (values[axis] for axis in values.dims)
        # The field at a sharp edge would leave all the rest dark.
        top = float(np.percentile(abs(values), 99.5)) or None
        scale = {"cmap": "RdBu_r", "vmin": top and -top} if signed else {"cmap": "inferno", "vmin": 0}
        ax.figure.colorbar(ax.pcolormesh(u, v, values, shading="gouraud", vmax=top, **scale), ax=ax, label=label)
        ax.set(aspect="equal", ylabel=values.dims[0])
        ax.yaxis.set_major_formatter(EngFormatter("m"))
    ax.set(xlabel=values.dims[-1], title=_literal(f"{fields.source.item()}, {EngFormatter('Hz')(float(fields.hz))}"))
    ax.xaxis.set_major_formatter(EngFormatter("m"))
    return ax
