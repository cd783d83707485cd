"""Lumped ports and loads, fitted to the copper."""

import math
import re

import shapely
from shapely import LineString

from ..deck_text import Entry
from ..messages import LayoutError, Notes, listed, place
from ..planar import Figure, Point, spans
from .board import Board, Copper
from .marks import Mark

AXES = ((1.0, 0.0), (0.0, 1.0))
REACH = 1000.0
WIDEST_GAP = 3.0
"""Copper that is further from a pad than this is not its return."""
ON_EDGE = 0.002


def _moved(point: Point, axis: int, distance: float) -> Point:
    return point[0] + distance * AXES[axis][0], point[1] + distance * AXES[axis][1]


def _chord(figure: Figure, at: Point, axis: int) -> tuple[float, float]:
    """The copper through a point along an axis, as distances from the point."""
    own = (span for span in spans(figure, at, AXES[axis], REACH) if span[0] <= ON_EDGE and span[1] >= -ON_EDGE)
    return next(own, (0.0, 0.0))


def _is_on(copper: Copper, at: Point) -> bool:
    return bool(copper.figure.distance(shapely.Point(at)) <= ON_EDGE)


def add_lead(board: Board, mark: Mark, notes: Notes) -> None:
    """Joins a port of gerber2ems to a trace that starts within the port's length."""
    if mark.lead is None or mark.width is None or mark.layer is None or _is_on(board.coppers[mark.layer], mark.at):
        return
    copper = board.coppers[mark.layer]
    line = LineString([mark.at, (mark.at[0] + mark.lead[0], mark.at[1] + mark.lead[1])])
    if copper.figure.intersects(line):
        copper.figure = copper.figure.union(line.buffer(mark.width / 2, cap_style="flat"))
        notes.append(f"Port {mark.name} stands short of its trace, so a strip of its width and length joins them.")


def _upright_port(board: Board, mark: Mark, layer: int, plane: int) -> Entry:
    """A rectangle across the trace, from the plane to the trace."""
    signal, ground = board.coppers[layer], board.coppers[plane]
    chords = [_chord(signal.figure, mark.at, axis) for axis in (0, 1)]
    lengths = [high - low or math.inf for low, high in chords]
    axis = lengths.index(min(lengths)) if mark.across is None else mark.across
    # A point on a patch stands for a probe, and one on a trace or pad for its whole width.
    is_probe = lengths[axis] > max(5 * abs(signal.z - ground.z), WIDEST_GAP)
    half = mark.width / 2 if mark.width else 0 if is_probe else REACH
    under = _chord(ground.figure, mark.at, axis)
    low, high = max(chords[axis][0], under[0], -half), min(chords[axis][1], under[1], half)
    start, end = _moved(mark.at, axis, min(low, high)), _moved(mark.at, axis, high)
    foot = LineString([start, end]) if start != end else shapely.Point(start)
    between = board.coppers[min(layer, plane) + 1 : max(layer, plane)]
    if blocking := [copper.layer.name for copper in between if copper.figure.intersects(foot)]:
        raise LayoutError(f"port {mark.name} at {place(*mark.at)} would pass through the copper of {listed(blocking)}")
    entry: Entry = {"from": [*start, ground.z], "to": [*end, signal.z]}
    return entry if start == end else entry | {"direction": "+z" if plane > layer else "-z"}


def _gap_port(board: Board, mark: Mark, layers: list[int], notes: Notes) -> Entry:
    """A line in one layer, across the narrowest gap between the pad and other copper."""
    gaps = []
    for copper in (board.coppers[layer] for layer in layers):
        for axis in (0, 1):
            low, high = _chord(copper.figure, mark.at, axis)
            for start, end in spans(copper.figure, mark.at, AXES[axis], REACH):
                near, far = (high, start) if start > high else (low, end)
                if (start, end) != (low, high) and abs(far - near) <= WIDEST_GAP and abs(near) <= WIDEST_GAP:
                    ends = [*_moved(mark.at, axis, far), copper.z], [*_moved(mark.at, axis, near), copper.z]
                    gaps.append((round(abs(far - near), 3), copper.z, ends, copper.layer.name))
    if not gaps:
        raise LayoutError(f"port {mark.name} at {place(*mark.at)} has no plane under it and no copper beside it")
    _, _, (ground, signal), name = min(gaps)
    notes.append(f"Port {mark.name} has no plane under it, so it bridges the gap to the copper beside it on {name}.")
    return {"from": ground, "to": signal}


def port_entry(board: Board, mark: Mark, notes: Notes) -> Entry:
    covered = [index for index, copper in enumerate(board.coppers) if _is_on(copper, mark.at)]
    layer = next(iter(covered), None) if mark.layer is None else mark.layer
    for index in (layer, layer if mark.plane is None else mark.plane):
        if index not in covered:
            where = "" if index is None else f" of {board.coppers[index].layer.name}"
            raise LayoutError(
                f"port {mark.name} at {place(*mark.at)} is on no copper{where}. "
                "Points are in mm from the lower left corner of the board"
            )
    assert layer is not None
    if layer == mark.plane:
        raise LayoutError(f"port {mark.name} has {board.coppers[layer].layer.name} as its layer and as its plane")
    barrels = [via.coppers for via in board.vias if shapely.intersects_xy(via.hole.shape, *mark.at)]
    pin = next((coppers for coppers in barrels if layer in coppers), range(layer, layer + 1))
    planes = [index for index in covered if index not in pin]
    if mark.plane is not None and mark.plane in pin:
        raise LayoutError(f"port {mark.name} at {place(*mark.at)} is on a via, which would short it")
    if planes:
        nearest = min(planes, key=lambda index: abs(board.coppers[index].z - board.coppers[layer].z))
        plane = nearest if mark.plane is None else mark.plane
        entry = _upright_port(board, mark, min(pin, key=lambda index: abs(index - plane)), plane)
    else:
        entry = _gap_port(board, mark, [i for i in pin if i in covered] if mark.layer is None else [layer], notes)
    return {"name": mark.name, **entry, "impedance": mark.impedance}


def load_entry(board: Board, text: str) -> tuple[str, Entry]:
    """From PART=VALUE, the key of the deck and an entry for it: a load between two pads, or a strip for 0 ohm."""
    reference, _, value = text.partition("=")
    found = re.fullmatch(r"(\d*\.?\d+(?:e[-+]?\d+)?) *([fpnuµmkM]?)(ohm|Ω|H|F|)", value.strip())
    if found is None or found[2] and not found[3]:
        raise LayoutError(f"--load {text}: write the value with its unit, as in R1=50ohm, C2=1.5pF or L3=2nH")
    pads = [(copper, pad) for copper in board.coppers for pad in copper.pads if pad.name.split(".")[0] == reference]
    if len(pads) != 2 or pads[0][0] is not pads[1][0]:
        raise LayoutError(f"--load {text}: {reference} has {len(pads)} pads, and a load needs two on one layer")
    (copper, first), (_, second) = sorted(pads, key=lambda entry: round(sum(entry[1].centre), 3))
    if not _is_on(copper, first.centre) or not _is_on(copper, second.centre):
        raise LayoutError(f"--load {text}: a pad of {reference} lies in what was cut away")
    axis = int(abs(first.centre[0] - second.centre[0]) < abs(first.centre[1] - second.centre[1]))
    if abs(first.centre[1 - axis] - second.centre[1 - axis]) > ON_EDGE:
        raise LayoutError(f"--load {text}: the pads of {reference} do not lie along x or y")
    # It keeps to the straight middle of the pads' edges, clear of their rounded corners.
    half = min(pad.shape.bounds[3 - axis] - pad.shape.bounds[1 - axis] for pad in (first, second)) / 4
    start = _moved(first.centre, axis, _chord(copper.figure, first.centre, axis)[1])
    end = _moved(second.centre, axis, _chord(copper.figure, second.centre, axis)[0])
    if start[axis] >= end[axis]:
        raise LayoutError(f"--load {text}: copper joins the pads of {reference}")
    corners = {"from": [*_moved(start, 1 - axis, -half), copper.z], "to": [*_moved(end, 1 - axis, half), copper.z]}
    key = {"H": "l", "F": "c"}.get(found[3], "r")
    if float(found[1]) == 0 and key != "c":
        return "geometry", {"name": reference, "material": "pec", "box": corners}
    total = f"{found[1]} {found[2]}{found[3] or 'ohm'}"
    return "loads", {"name": reference, **corners, "direction": "+" + "xy"[axis], key: total}
