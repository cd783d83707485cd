"""Finds where light enters a layout."""

import itertools
import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely

from ..messages import LayoutError, Notes, listed, number, place
from ..planar import Figure, Point, polygons, spans
from .layout import Layout
from .stack import LayerNumber, layer_text

DEPTH = 0.003
"""How far on each side of a pin its guide is looked for: a few steps of the usual grid."""


@dataclass(frozen=True)
class Pin:
    name: str
    at: Point
    outward: Point
    """A unit vector."""
    width: float

    @property
    def across(self) -> Point:
        return -self.outward[1], self.outward[0]

    def point(self, out: float, aside: float = 0) -> Point:
        x, y = np.array(self.at) + out * np.array(self.outward) + aside * np.array(self.across)
        return float(x), float(y)

    def section(self, figure: Figure, out: float = -DEPTH) -> list[tuple[float, float]]:
        """The spans of a layer that the pin's width touches, as distances across it."""
        found = spans(figure, self.point(out), self.across, 1e5)
        return [(low, high) for low, high in found if low < self.width / 2 and high > -self.width / 2]


def _between(start: Any, end: Any, name: str = "") -> Pin:
    """The pin on an edge, which faces to the right of it."""
    (dx, dy), (x, y) = np.subtract(end, start), np.add(start, end) / 2
    width = math.hypot(dx, dy)
    return Pin(name, (float(x), float(y)), (float(dy / width), float(-dx / width)), width)


def _turned(pin: Pin) -> Pin:
    return replace(pin, outward=(-pin.outward[0], -pin.outward[1]))


def _ends_guide(pin: Pin, figures: list[Figure]) -> bool:
    return any(pin.section(figure) and not pin.section(figure, DEPTH) for figure in figures)


def _from_metadata(layout: Layout, notes: Notes) -> list[Pin]:
    """The ports that gdsfactory 8 and later store with a cell."""
    text = "\n".join(layout.metadata)
    pins: list[Pin] = []
    others = []
    for entry in re.findall(r"META\('kfactory:ports:\d+'\)=(.*)", text):
        entry = re.sub(r"'info'=>\{[^{}]*\}", "", entry)
        fields = dict(re.findall(r"'(\w+)'=>'?((?<=')[^']*|\[[^\]]*|#+[\d.]+)", entry))
        name = fields.get("name", f"o{len(pins) + 1}")
        if fields.get("port_type", "optical") != "optical":
            others.append(f"{name} ({fields['port_type']})")
            continue
        section = re.search(
            rf"cross_section:{re.escape(fields.get('cross_section', ''))}'\)=.*'width'=>(#+[\d.]+)", text
        )
        width = section[1] if section else fields.get("width", fields.get("dwidth"))
        turn = re.fullmatch(
            r"\[\w+:([rm])(\S+) (?:\*\S+ )?(\S+),(\S+)", fields.get("trans", fields.get("dcplx_trans", ""))
        )
        if width is None or turn is None:
            raise LayoutError(f"the metadata of port {name} cannot be read. Give the ports with --port NAME=X,Y")
        # A mirror's angle is that of its axis. Whole numbers are in steps of the grid.
        angle = math.radians(float(turn[2]) * (2 if turn[1] == "m" else 1))
        scale = layout.grid if "trans" in fields else 1
        size = float(width.lstrip("#")) * (1 if width.startswith("##") else layout.grid)
        pins.append(
            Pin(name, (float(turn[3]) * scale, float(turn[4]) * scale), (math.cos(angle), math.sin(angle)), size)
        )
    if others:
        notes.append(f"Left out ports that are not optical: {listed(others)}.")
    return pins


def _on_marker(marker: Figure, figures: list[Figure]) -> Pin | None:
    """The end of a guide that lies within a rectangle or triangle."""
    near = marker.buffer(DEPTH)
    rings = [
        shapely.orient_polygons(part).exterior
        for figure in figures
        for part in polygons(figure)
        if part.intersects(near)
    ]
    edges = [
        edge for ring in rings for edge in itertools.pairwise(ring.coords) if near.contains(shapely.LineString(edge))
    ]
    return _between(*max(edges, key=lambda edge: math.dist(*edge))) if edges else None


def _drawn(cell: Any, layer: LayerNumber, depth: int | None, figures: list[Figure]) -> list[Pin]:
    """SiEPIC's pins, which are short paths, and gdsfactory's markers. Within other cells only open ones count."""
    pins = []
    labels = cell.get_labels(depth=depth)

    def name(marker: Figure) -> str:
        near = [label for label in labels if marker.distance(shapely.Point(label.origin)) <= DEPTH]
        return next((label.text for label in sorted(near, key=lambda label: label.layer != layer[0])), "")

    for path in cell.get_paths(depth=depth, layer=layer[0], datatype=layer[1]):
        start, end = path.spine()[[0, -1]]
        if math.dist(start, end) == 0:
            raise LayoutError(f"the pin at {place(*start)} has no length, and so no direction")
        along = _between(start, end)
        pin = Pin(name(shapely.LineString([start, end])), along.at, along.across, float(path.widths()[0][0]))
        facing = [way for way in (pin, _turned(pin)) if _ends_guide(way, figures)]
        pins += facing[:1] or ([pin] if depth == 0 else [])
    for polygon in cell.get_polygons(include_paths=False, depth=depth, layer=layer[0], datatype=layer[1]):
        marker = shapely.Polygon(polygon.points)
        if found := _on_marker(marker, figures):
            pins.append(replace(found, name=name(marker)))
        elif depth == 0:
            raise LayoutError(
                f"the pin {name(marker)} at {place(*marker.centroid.coords[0])} is at the end of no guide"
            )
    return pins


def find_pins(layout: Layout, layer: LayerNumber, figures: list[Figure], notes: Notes) -> list[Pin]:
    """Those of the cell itself or, if it has none, those of the cells within that are joined to nothing."""
    pins = (
        _from_metadata(layout, notes)
        or _drawn(layout.cell, layer, 0, figures)
        or _drawn(layout.cell, layer, None, figures)
    )
    if not pins:
        raise LayoutError(
            f"the cell {layout.cell.name} has no optical pins, in its metadata or on layer "
            f"{layer_text(layer)}. Name their layer under 'pins' in the stack, or give --port NAME=X,Y"
        )
    pins = list({(round(pin.at[0], 3), round(pin.at[1], 3)): pin for pin in pins}.values())
    pins.sort(key=lambda pin: ([part.zfill(9) for part in re.split(r"(\d+)", pin.name)], pin.at))
    names = [pin.name for pin in pins]
    for index, pin in enumerate(pins):
        if not pin.name or names.count(pin.name) > 1:
            pins[index] = replace(pin, name=f"{pin.name or 'port'}_{names[: index + 1].count(pin.name)}")
    return pins


def named_pin(text: str, figures: list[Figure]) -> Pin:
    """From NAME=X,Y, a point on the end of a guide."""
    found = re.fullmatch(r"([^=]+)=([^,]+),(.+)", text)
    if found is None:
        raise LayoutError(f"--port {text}: write a name and a point in um, as in in=-5,0")
    at = shapely.Point([number(value, f"--port {text}: a coordinate") for value in (found[2], found[3])])
    rings = [shapely.orient_polygons(part).exterior for figure in figures for part in polygons(figure)]
    edges = [_between(*edge, found[1]) for ring in rings for edge in itertools.pairwise(ring.coords)]
    near = [
        pin
        for pin in edges
        if math.dist(pin.at, at.coords[0]) < pin.width / 4
        and abs(np.dot(np.subtract(at.coords[0], pin.at), pin.outward)) < 10 * DEPTH
    ]
    if not near:
        raise LayoutError(f"port {found[1]} at {place(at.x, at.y)} is not in the middle of the end of a guide")
    return min(near, key=lambda pin: pin.width)
