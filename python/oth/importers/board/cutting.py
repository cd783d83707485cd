"""Cuts a region or a few nets from a board."""

import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from shapely import MultiPolygon, STRtree

from ..messages import LayoutError, Notes, listed, place
from ..planar import Figure, area_of, polygons
from .board import Board

PLANE_SHARE = 0.1
"""A conductor is a plane if it covers this much of the cut on some layer."""


def cut_to_region(board: Board, window: Figure, notes: Notes) -> None:
    x0, y0, x1, y1 = window.bounds
    if board.outline.intersection(window).area == 0:
        raise LayoutError(f"the region lies outside the board, which reaches {place(*board.outline.bounds[2:])}")
    board.outline = area_of(board.outline.intersection(window))
    for part in board.parts:
        part.figure = area_of(part.figure.intersection(window))
    board.vias = [via for via in board.vias if window.contains(via.hole.shape)]
    notes.append(f"Left out all beyond {place(x0, y0)} to {place(x1, y1)}. Traces and planes that are cut end open.")


def cut_to_nets(board: Board, nets: list[str], margin: float, notes: Notes) -> None:
    """Keeps these nets, and the planes within `margin` of the rectangle round them."""
    islands = [(index, part) for index, copper in enumerate(board.coppers) for part in polygons(copper.figure)]
    tree = STRtree([part for _, part in islands])
    joints = [
        (len(islands) + number, island)
        for number, via in enumerate(board.vias)
        for island in tree.query(via.hole.shape, "intersects")
        if islands[island][0] in via.coppers
    ]
    count = len(islands) + len(board.vias)
    ends = [via for via, _ in joints], [island for _, island in joints]
    _, conductor = connected_components(coo_array(([1] * len(joints), ends), shape=(count, count)), directed=False)
    names: dict[int, set[str]] = {}
    for index, copper in enumerate(board.coppers):
        for net, point in copper.net_points:
            for island in tree.query(shapely.Point(point), "intersects"):
                if islands[island][0] == index:
                    names.setdefault(conductor[island], set()).add(net)

    known = sorted(set().union(*names.values()))
    if not known:
        raise LayoutError("the Gerber files name no nets. Export them with netlist attributes, or give --region")
    # KiCad starts the names of local nets with a slash, which its editor hides.
    wanted = {net if net in known else "/" + net: net for net in nets}
    if missing := [given for net, given in wanted.items() if net not in known]:
        raise LayoutError(f"there is no net {missing[0]}. The nets are {listed(known, 40)}")
    kept = {label for label, own in names.items() if not own.isdisjoint(wanted)}
    x0, y0, x1, y1 = shapely.total_bounds([part for n, (_, part) in enumerate(islands) if conductor[n] in kept])
    window = shapely.box(x0 - margin, y0 - margin, x1 + margin, y1 + margin)
    least = PLANE_SHARE * board.outline.intersection(window).area
    near = tree.query(window, "intersects")
    kept |= {conductor[n] for n in near if islands[n][1].intersection(window).area >= least}
    # Pads of a plane's net may reach it only through a component or a layer that is not modelled.
    kept_nets = set().union(*(names.get(label, set()) for label in kept))
    kept |= {label for label, own in names.items() if not own.isdisjoint(kept_nets)}

    for index, copper in enumerate(board.coppers):
        copper.figure = MultiPolygon([islands[n][1] for n in near if islands[n][0] == index and conductor[n] in kept])
    board.vias = [via for n, via in enumerate(board.vias) if conductor[len(islands) + n] in kept]
    if dropped := {conductor[n] for n in near} - kept:
        others = sorted(set().union(*(names.get(label, {"copper of no net"}) for label in dropped)))
        notes.append(f"Kept the nets {listed(sorted(kept_nets))}, and left out {listed(others, 40)}.")
    cut_to_region(board, window, notes)
