"""oth-import gds."""

import argparse
import math
from dataclasses import dataclass

import shapely

from ..deck_text import Entry, body
from ..messages import LayoutError, Notes, listed, place
from ..planar import Figure, area_of, polygons, tidied
from .layout import Layout, read_layout
from .pins import DEPTH, Pin, find_pins, named_pin
from .stack import Stack, StackLayer, layer_text, read_stack

TOLERANCE = 0.0015
"""Curves are stored on a grid of 1 nm, whose steps are no part of the device."""
DEFAULT_BAND = {"from": 1.5, "to": 1.6, "points": 11}
THICKEST_FILM = 0.4
FILM_CELLS_PER_WAVELENGTH = 16
"""In a core's material. The waves that a film guides are about a quarter longer, and so still have 20."""
DEFAULT_ACCURACY = 0.02
"""A deck that gives its cells is checked only if it asks."""


@dataclass
class Window:
    """The meshed region, and the planes of the ports within it. Each is a low and a high value by axis."""

    mesh: list[list[float]]
    ports: list[list[float]]


def _side(pin: Pin) -> tuple[int, int] | None:
    """The axis that a pin faces along, and 0 for its low end or 1 for its high one."""
    for axis in (0, 1):
        if abs(pin.outward[1 - axis]) < 1e-6:
            return axis, int(pin.outward[axis] > 0)
    return None


def _figures(layout: Layout, stack: Stack, notes: Notes) -> dict[StackLayer, Figure]:
    wanted = {layer.drawn_on: layer.name for layer in stack.layers if layer.drawn_on}
    present = sorted(layout.outlines)
    missing = [f"{layer_text(number)} ({name})" for number, name in wanted.items() if number not in present]
    if len(missing) == len(wanted):
        raise LayoutError(
            f"the cell {layout.cell.name} has nothing on the stack's layers: {listed(missing)}. "
            f"It has {listed(map(layer_text, present), 40) or 'no shapes'}"
        )
    if missing:
        notes.append(f"The layout has nothing on {listed(missing, 40)}.")
    if unused := [layer_text(number) for number in present if number not in wanted and number != stack.pins]:
        notes.append(f"Left out layers that are not in the stack: {listed(unused, 40)}.")
    return {
        layer: tidied(layout.figure(layer.drawn_on), layout.grid, TOLERANCE)
        for layer in stack.layers
        if layer.drawn_on is not None and layer.drawn_on in present
    }


def _window(figures: dict[StackLayer, Figure], margin: float) -> Window:
    """Ports stand half a margin clear of the device, where what it scatters has spread."""
    x0, y0, x1, y1 = map(float, shapely.total_bounds(list(figures.values())))
    device = [[x0, x1], [y0, y1], [min(layer.z[0] for layer in figures), max(layer.z[1] for layer in figures)]]
    return Window(*([[low - d, high + d] for low, high in device] for d in (margin, margin / 2)))


def _extend_guides(figures: dict[StackLayer, Figure], pins: list[Pin], window: Window, grid: float) -> None:
    """Continues every layer under each pin straight to the face of the mesh, where the PML takes it up."""
    (x0, x1), (y0, y1), _ = window.mesh
    reach = math.hypot(x1 - x0, y1 - y0)
    drawn = dict(figures)

    def strip(pin: Pin, start: float, low: float, high: float) -> Figure:
        corners = [pin.point(start, low), pin.point(reach, low), pin.point(reach, high), pin.point(start, high)]
        return shapely.Polygon(corners).intersection(shapely.box(x0, y0, x1, y1))

    for pin in pins:
        sections = {layer: pin.section(figure) for layer, figure in drawn.items()}
        for layer, section in sections.items():
            for low, high in section:
                # A guide that tapers or bends at its pin is measured a little within.
                if abs(low + pin.width / 2) < DEPTH and abs(high - pin.width / 2) < DEPTH:
                    low, high = -pin.width / 2, pin.width / 2
                lead = strip(pin, -DEPTH, low, high)
                path = strip(pin, DEPTH, low - 10 * DEPTH, high + 10 * DEPTH).difference(lead.buffer(DEPTH))
                if (hit := drawn[layer].intersection(path)).area > 0:
                    raise LayoutError(
                        f"the guide of pin {pin.name} cannot be continued out of the layout: it would "
                        f"meet {layer.name} at {place(*hit.centroid.coords[0])}"
                    )
                figures[layer] = shapely.union(figures[layer], lead, grid_size=grid)
    for layer, figure in figures.items():
        figures[layer] = tidied(area_of(figure), grid, grid / 2)


def _mirror_plane(stack: Stack, layers: list[StackLayer], pins: list[Pin]) -> float | None:
    """The height of a plane about which the stack is symmetric, if the ports' modes are TE."""
    middle = sum(next(layer for layer in layers if layer.drawn_on).z) / 2
    symmetric = all(math.isclose(sum(layer.z) / 2, middle) and layer.sidewall == 90 for layer in layers)
    thickness = max(layer.z[1] - layer.z[0] for layer in layers)
    dielectric = all(layer.material != "pec" and layer.z[1] > layer.z[0] for layer in layers)
    chosen = stack.port or {"boundary", "outputs"} & set(stack.deck)
    wide = all(pin.width > thickness for pin in pins)
    return middle if stack.mirror and symmetric and dielectric and wide and not chosen else None


def _port(pin: Pin, pins: list[Pin], figures: dict[StackLayer, Figure], window: Window, stack: Stack) -> Entry:
    side = _side(pin)
    if side is None:
        raise LayoutError(
            f"the pin {pin.name} at {place(*pin.at)} does not face along x or y, as a port must. "
            "Leave it out with --pins"
        )
    axis, end = side
    centre, half = pin.at[1 - axis], pin.width / 2 + stack.margin
    low, high = max(centre - half, window.mesh[1 - axis][0]), min(centre + half, window.mesh[1 - axis][1])
    for other in pins:
        if other is not pin and _side(other) == side:
            offset = other.at[1 - axis] - centre
            between = centre + offset / 2 + math.copysign(1, offset) * (pin.width - other.width) / 4
            low, high = (low, min(high, between)) if offset > 0 else (max(low, between), high)
    guide = [layer.z for layer, figure in figures.items() if pin.section(figure)]
    bottom = max(min(z[0] for z in guide) - stack.margin, window.mesh[2][0])
    top = min(max(z[1] for z in guide) + stack.margin, window.mesh[2][1])
    plane = window.ports[axis][end]
    start, stop = (
        [plane, across, z] if axis == 0 else [across, plane, z] for across, z in ((low, bottom), (high, top))
    )
    return {
        "name": pin.name,
        "type": "wave",
        "from": start,
        "to": stop,
        "direction": "+-"[end] + "xy"[axis],
        "deembed": abs(plane - pin.at[axis]),
        **stack.port,
    }


def _geometry(layers: list[StackLayer], figures: dict[StackLayer, Figure], window: Window, notes: Notes) -> list[Entry]:
    bottom, top = window.mesh[2]
    geometry = []
    for layer in layers:
        if layer.drawn_on:
            slope = {} if layer.sidewall == 90 else {"sidewall": layer.sidewall}
            z = max(layer.z[0], bottom), layer.z[1]
            geometry += [body(layer.name, layer.material, part, z, **slope) for part in polygons(figures[layer])]
        elif layer.z[0] < top and layer.z[1] > bottom:
            geometry.append({"name": layer.name, "material": layer.material, "layer": {"z": layer.z}})
        else:
            notes.append(f"Left out {layer.name}, which lies beyond the margin. A larger 'margin' takes it in.")
    return geometry


def import_chip(options: argparse.Namespace, notes: Notes) -> Entry:
    """The deck, for the options of `cli`."""
    stack = read_stack(options.stack, options.output.parent)
    layout = read_layout(options.source, options.cell)
    figures = _figures(layout, stack, notes)
    drawn = list(figures.values())
    pins = [named_pin(text, drawn) for text in options.port] or find_pins(layout, stack.pins, drawn, notes)
    for pin in pins:
        if not any(map(pin.section, drawn)):
            raise LayoutError(f"the pin {pin.name} at {place(*pin.at)} is on none of the stack's layers")
    by_name = {pin.name: pin for pin in pins}
    if twice := [pin.name for pin in pins if by_name[pin.name] is not pin]:
        raise LayoutError(f"two ports are called {twice[0]}")
    if unknown := [name for name in options.pins or [] if name not in by_name]:
        raise LayoutError(f"there is no pin {unknown[0]}. The pins are {listed(by_name, 40)}")
    if idle := [name for name in by_name if options.pins and name not in options.pins]:
        notes.append(f"These pins have no port, and their guides end in the PML: {listed(idle, 40)}.")

    layers = [layer for layer in stack.layers if layer.drawn_on is None or layer in figures]
    window = _window(figures, stack.margin)
    deck: Entry = {"title": layout.cell.name, "units": "um"}
    if not {"wavelength", "frequency"} & set(stack.deck):
        deck["wavelength"] = DEFAULT_BAND
        notes.append("The stack gives no 'wavelength', so the band is 1.5 to 1.6 um.")
    if "background" not in stack.deck:
        notes.append("The stack gives no 'background', so the cladding is vacuum.")
    deck |= stack.deck
    if (middle := _mirror_plane(stack, layers, pins)) is not None:
        window.mesh[2][0] = middle
        deck["boundary"] = {"zmin": "pmc"}
        notes.append(
            "The stack is symmetric, so its upper half is solved, for TE modes. 'mirror: false' solves it all."
        )
    region = {"from": [low for low, _ in window.mesh], "to": [high for _, high in window.mesh]}
    own_mesh = deck.get("mesh", {})
    if not isinstance(own_mesh, dict) or "region" in own_mesh:
        raise LayoutError(f"{options.stack}: 'mesh' must be a map without 'region', which follows from 'margin'")
    deck["mesh"] = own_mesh | {"region": region}
    only_films = all(layer.z[1] - layer.z[0] < THICKEST_FILM + 1e-9 for layer in figures)
    unchecked = deck.get("accuracy") in ("off", False) or {"cells_per_wavelength", "x", "y", "z"} & set(own_mesh)
    if only_films and not unchecked:
        deck["mesh"]["cells_per_wavelength"] = FILM_CELLS_PER_WAVELENGTH
        deck.setdefault("accuracy", DEFAULT_ACCURACY)
    deck["ports"] = [_port(by_name[name], pins, figures, window, stack) for name in options.pins or by_name]
    _extend_guides(figures, pins, window, layout.grid)
    deck["geometry"] = _geometry(layers, figures, window, notes)
    return deck
