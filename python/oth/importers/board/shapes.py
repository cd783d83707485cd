"""The outlines of what gerbonara has parsed.

Its own primitives misplace turned rectangles, polygons and thermals, so the shapes are made here.
"""

import dataclasses
import functools
import itertools
import math
from collections.abc import Iterable
from typing import Any

import shapely
from gerbonara import apertures
from gerbonara import graphic_objects as objects
from gerbonara.utils import MM
from shapely import LineString, MultiPoint, Polygon, affinity

from ..planar import Figure, Point, area_of, filled

ARC_ERROR = 0.004
"""How far a chord may lie from its arc."""


def _chords_per_quarter(radius: float) -> int:
    return max(2, math.ceil(math.pi / 4 / math.acos(1 - min(ARC_ERROR / radius, 1))))


def stroke(points: list[Point], width: float) -> Figure:
    """What a round pen covers."""
    if width <= 0:
        return Polygon()
    path = LineString(points) if len(set(points)) > 1 else shapely.Point(points[0])
    return path.buffer(width / 2, quad_segs=_chords_per_quarter(width / 2))


def _arc(start: Point, end: Point, centre: Point, clockwise: bool) -> list[Point]:
    """Its corners lie at multiples of one angle, so that the arc keeps its extent along x and y."""
    radius = math.dist(start, centre)
    if radius == 0:
        return [start, end]
    first, last = (math.atan2(y - centre[1], x - centre[0]) for x, y in (start, end))
    sign = -1 if clockwise else 1
    sweep = 2 * math.pi if start == end else (sign * (last - first)) % (2 * math.pi)
    step = math.pi / 2 / _chords_per_quarter(radius)
    turns = range(math.ceil(sign * first / step + 0.05), math.floor((sign * first + sweep) / step - 0.05) + 1)
    angles = (sign * turn * step for turn in turns)
    return [start, *((centre[0] + radius * math.cos(a), centre[1] + radius * math.sin(a)) for a in angles), end]


def path_of(item: Any) -> list[Point]:
    """The place of a flash, the centre line of a line or arc, or the contour of a region."""
    scale = MM(1.0, item.unit)

    def mm(point: Point) -> Point:
        return point[0] * scale, point[1] * scale

    if isinstance(item, objects.Flash):
        return [mm((item.x, item.y))]
    if isinstance(item, objects.Line):
        return [mm(item.p1), mm(item.p2)]
    if isinstance(item, objects.Arc):
        return _arc(mm(item.p1), mm(item.p2), mm(item.center), item.clockwise)
    points = [mm(item.outline[0])]
    for start, end, (clockwise, centre) in item.iter_segments():
        points += [mm(end)] if clockwise is None else _arc(mm(start), mm(end), mm(centre), clockwise)[1:]
    return points


def painted(layers: Iterable[tuple[bool, Figure]]) -> Figure:
    """Adds the dark figures and takes away the clear ones, in order."""
    image = Polygon()
    for dark, run in itertools.groupby(layers, key=lambda layer: layer[0]):
        figure = shapely.union_all([figure for _, figure in run])
        image = image.union(figure) if dark else image.difference(figure)
    return area_of(image)


def _rectangle(x: float, y: float, width: float, height: float) -> Figure:
    return shapely.box(x - width / 2, y - height / 2, x + width / 2, y + height / 2) if width * height else Polygon()


def _regular(x: float, y: float, diameter: float, corners: float) -> Figure:
    angles = (2 * math.pi * corner / corners for corner in range(int(corners)))
    return filled((x + diameter / 2 * math.cos(a), y + diameter / 2 * math.sin(a)) for a in angles)


def _macro_primitive(primitive: Any, parameters: dict[int, float]) -> tuple[bool, Figure]:
    scale = MM(1.0, primitive.unit)
    # In the order of the file, since gerbonara misnames those of a thermal.
    fields = [getattr(primitive, field.name) for field in dataclasses.fields(primitive)[1:]]
    values = [e.calculate(parameters) for field in fields for e in (field if isinstance(field, tuple) else [field])]
    dark, angle = values[0] != 0, values[-1]
    v = [value * scale for value in values]
    if primitive.code == 1:
        figure = stroke([(v[2], v[3])], v[1])
    elif primitive.code == 20:
        figure = LineString([v[2:4], v[4:6]]).buffer(v[1] / 2, cap_style="flat")
    elif primitive.code == 21:
        figure = _rectangle(v[3], v[4], v[1], v[2])
    elif primitive.code == 4:
        figure = filled(zip(v[2:-1:2], v[3:-1:2], strict=True))
    elif primitive.code == 5:
        figure = _regular(v[2], v[3], v[4], values[1])
    elif primitive.code == 7:
        x, y, outer, inner, gap = v[:5]
        cuts = [stroke([(x, y)], inner), _rectangle(x, y, 2 * outer, gap), _rectangle(x, y, gap, 2 * outer)]
        dark, angle, figure = True, values[5], stroke([(x, y)], outer).difference(shapely.union_all(cuts))
    else:
        raise ValueError(f"macro primitive {primitive.code} is not supported")
    return dark, affinity.rotate(figure, angle, origin=(0, 0))


@functools.lru_cache(maxsize=1024)
def _aperture_shape(aperture: Any) -> Figure:
    if isinstance(aperture, apertures.ApertureMacroInstance):
        parameters = dict(enumerate([*aperture.parameters, *[0.0] * aperture.macro.num_parameters], 1))
        return painted(_macro_primitive(primitive, parameters) for primitive in aperture.macro.primitives)
    scale = MM(1.0, aperture.unit)
    if isinstance(aperture, apertures.RectangleAperture):
        figure = _rectangle(0, 0, aperture.w * scale, aperture.h * scale)
    elif isinstance(aperture, apertures.ObroundAperture):
        width = min(aperture.w, aperture.h)
        x, y = (aperture.w - width) * scale / 2, (aperture.h - width) * scale / 2
        figure = stroke([(-x, -y), (x, y)], width * scale)
    elif isinstance(aperture, apertures.PolygonAperture):
        figure = _regular(0, 0, aperture.diameter * scale, aperture.n_vertices)
        figure = affinity.rotate(figure, aperture.rotation, origin=(0, 0))
    else:
        figure = stroke([(0, 0)], aperture.diameter * scale)
    return figure.difference(stroke([(0, 0)], (getattr(aperture, "hole_dia", None) or 0) * scale))


def shape_of(item: Any) -> Figure:
    path = path_of(item)
    if isinstance(item, objects.Region):
        return filled(path)
    if item.aperture is None:
        raise ValueError("a pad is flashed before any aperture is selected")
    if isinstance(item, objects.Flash):
        return affinity.translate(_aperture_shape(item.aperture), *path[0])
    if isinstance(item.aperture, apertures.CircleAperture | apertures.ExcellonTool):
        return stroke(path, item.aperture.equivalent_width(MM))
    corners = shapely.get_coordinates(_aperture_shape(item.aperture))
    return shapely.union_all(
        [MultiPoint([*corners + a, *corners + b]).convex_hull for a, b in itertools.pairwise(path)]
    )
