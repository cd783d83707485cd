"""Plane figures, on top of shapely."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import shapely
from shapely import LineString, MultiPolygon, Polygon

Figure = Any
"""Any shapely geometry."""
Point = tuple[float, float]


def polygons(figure: Figure) -> list[Polygon]:
    """The parts that have an area, from the left."""
    parts = shapely.get_parts(shapely.get_parts(figure))
    return sorted((part for part in parts if part.area > 0), key=lambda part: part.bounds)


def area_of(figure: Figure) -> MultiPolygon:
    return MultiPolygon(polygons(figure))


def filled(ring: Iterable[Point]) -> MultiPolygon:
    """What a ring encloses. It may reach its holes along cuts, as both Gerber and GDSII draw them."""
    points = list(ring)
    return area_of(shapely.make_valid(Polygon(points))) if len(set(points)) > 2 else MultiPolygon()


def tidied(figure: Figure, grid: float, tolerance: float) -> MultiPolygon:
    """On the grid, and without the corners that lie within `tolerance` of a straight edge."""
    return area_of(area_of(shapely.set_precision(figure, grid)).simplify(tolerance))


def spans(figure: Figure, through: Point, along: Point, reach: float) -> list[tuple[float, float]]:
    """Where a line runs inside the figure, as rising distances from `through` along a unit vector."""
    start, step = np.array(through), np.array(along)
    cut = shapely.intersection(
        shapely.set_precision(figure, 0), LineString([start - reach * step, start + reach * step])
    )
    pieces = [piece for piece in shapely.get_parts(cut) if piece.length > 0]
    distances = [(shapely.get_coordinates(piece) - start) @ step for piece in pieces]
    joined: list[tuple[float, float]] = []
    for low, high in sorted((float(ends.min()), float(ends.max())) for ends in distances):
        if joined and math.isclose(low, joined[-1][1], abs_tol=1e-9):
            low = joined.pop()[0]
        joined.append((low, high))
    return joined


def squared_up(figures: list[Figure], tolerance: float) -> list[MultiPolygon]:
    """Gives edges that nearly share an x or a y the same one, that of the longest.

    Rounding in a layout tool leaves edges a little askew or apart, and a mesh would have to follow each.
    """
    rings = shapely.get_rings([part for figure in figures for part in polygons(figure)])
    points, ring = shapely.get_coordinates(rings, return_index=True)
    steps = np.abs(np.diff(points, axis=0))
    lines: list[list[float]] = [[], []]
    for axis, kept in enumerate(lines):
        length = steps[:, 1 - axis]
        square = (ring[1:] == ring[:-1]) & (steps[:, axis] <= tolerance) & (length > 50 * tolerance)
        taken: set[int] = set()
        for position in points[:-1, axis][square][np.argsort(-length[square], kind="stable")]:
            slot = round(position / tolerance)
            if taken.isdisjoint((slot - 1, slot, slot + 1)):
                taken.add(slot)
                kept.append(position)
        kept.sort()

    def move(coordinates: Any) -> Any:
        moved = coordinates.copy()
        for axis, kept in enumerate(map(np.array, lines)):
            if kept.size > 0:
                nearest = kept[np.searchsorted((kept[1:] + kept[:-1]) / 2, moved[:, axis])]
                moved[:, axis] = np.where(np.abs(nearest - moved[:, axis]) <= tolerance, nearest, moved[:, axis])
        return moved

    return [area_of(shapely.make_valid(shapely.transform(area_of(figure), move))) for figure in figures]
