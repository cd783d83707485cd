"""oth-import gerber."""

import argparse
import re
from pathlib import Path
from typing import Any

import shapely

from ..deck_text import Entry, body
from ..messages import LayoutError, Notes, listed, number, place
from ..planar import polygons, squared_up, tidied
from .board import Board, Via, read_board
from .cutting import cut_to_nets, cut_to_region
from .elements import add_lead, load_entry, port_entry
from .folder import File, decoded, read_folder, with_role
from .marks import marked_ports, named_port, read_parts
from .shapes import stroke
from .stackup import Layer, json_of, read_stackup, two_layers

GRID = 1e-4
TOLERANCE = 0.002
"""How far tidying may move an edge. Boards are etched some ten times less exactly."""
COPPER_SIGMA = "5.8e7"
GROWTH = 2
"""From cell to cell. The mask is far thinner than all else, and the cells at rims grow gently in any case."""
DEFAULT_BAND = ("0.1 GHz", "6 GHz")


def _layers(files: list[File], options: argparse.Namespace, notes: Notes) -> list[Layer]:
    if options.thickness is not None:
        return two_layers(number(options.thickness, "--thickness", 1e-5), notes)
    if options.stack:
        return read_stackup(File(options.stack.name, decoded(options.stack.read_bytes())))
    own, job = with_role(files, "stackup"), with_role(files, "job")
    if own and job:
        notes.append(f"The stack-up is that of {own.name}, not that of {job.name}.")
    if file := own or job:
        return read_stackup(file)
    raise LayoutError(
        f"{options.source} has no stack-up: neither a .gbrjob file nor stackup.json. "
        "Name one with --stack, or give --thickness for a board of two layers"
    )


def _band(simulation: dict[str, Any], options: argparse.Namespace, notes: Notes) -> Entry:
    if options.frequency:
        for value in options.frequency:
            if not re.fullmatch(r"\d*\.?\d+([eE][-+]?\d+)? *[kMGT]?Hz", value):
                raise LayoutError(f"--frequency {value}: write it with its unit, as in 2.4GHz")
        ends = options.frequency
    elif isinstance(band := simulation.get("frequency"), dict):
        hertz = (number(band.get(key), f"simulation.json: the frequency's '{key}'", 1) for key in ("start", "stop"))
        ends = [f"{hz / 1e9:.12g} GHz" for hz in hertz]
    else:
        ends = DEFAULT_BAND
        notes.append(f"No band is given, so it is {ends[0]} to {ends[1]}. --frequency sets another.")
    return {"from": ends[0], "to": ends[1], "points": 401}


def _via_entry(board: Board, via: Via, plating: float) -> Entry:
    low, high = board.coppers[via.coppers[-1]].z, board.coppers[via.coppers[0]].z
    diameter = via.hole.diameter + 2 * plating
    if len(via.hole.path) > 1:
        outline = tidied(stroke(via.hole.path, diameter), GRID, TOLERANCE)
        return body("slots", "plating", polygons(outline)[0], (low, high))
    at = [round(value, 4) for value in via.hole.path[0]]
    return {
        "name": "vias",
        "material": "plating",
        "cylinder": {"from": [*at, low], "to": [*at, high], "radius": diameter / 2},
    }


def _bodies(board: Board, plating: float) -> tuple[Entry, list[Entry]]:
    """The materials and the geometry. Copper comes after the dielectrics, which would overwrite it."""
    materials: Entry = {}

    def named(stem: str, material: Entry) -> str:
        for name, known in materials.items():
            if known == material:
                return name
        taken = sum(name.startswith(stem) for name in materials)
        name = f"{stem}_{taken + 1}" if taken else stem
        materials[name] = material
        return name

    geometry = []
    for dielectric in board.dielectrics:
        layer = dielectric.layer
        for part in polygons(dielectric.figure):
            material = named(
                "mask" if layer.kind == "mask" else "laminate", {"eps": layer.eps, "tan_delta": layer.tan_delta}
            )
            geometry.append(body(layer.name, material, part, dielectric.z))
    for copper in board.coppers:
        for part in polygons(copper.figure):
            material = named("copper", {"sigma": COPPER_SIGMA, "thickness": f"{copper.layer.thickness * 1000:g} um"})
            geometry.append(body(copper.layer.name, material, part, (copper.z, copper.z)))
    if board.vias:
        materials["plating"] = {"sigma": COPPER_SIGMA}
    return materials, geometry + [_via_entry(board, via, plating) for via in board.vias]


def _close_slits(board: Board, narrowest: float | None, notes: Notes) -> None:
    """Etching opens no gap that is narrower than the copper is thick, though a file may draw one."""
    for copper in board.coppers:
        gap = copper.layer.thickness if narrowest is None else number(narrowest, "--min-gap", 0)
        closed = copper.figure.buffer(gap / 2, join_style="mitre").buffer(-gap / 2, join_style="mitre")
        added = polygons(closed.difference(copper.figure.buffer(GRID, join_style="mitre")))
        # Shorter pieces only fill sharp corners.
        if slits := [piece for piece in added if piece.length > 20 * gap]:
            filling = shapely.buffer(slits, TOLERANCE, join_style="mitre")
            copper.figure = copper.figure.union(shapely.union_all(filling).intersection(closed))
            notes.append(
                f"{copper.layer.name}: closed gaps under {gap * 1000:g} um, which cannot be etched, at "
                f"{listed((place(*slit.exterior.coords[0]) for slit in slits), 4)}. --min-gap 0 keeps them."
            )


def _tidy(board: Board) -> None:
    figures = squared_up([tidied(part.figure, GRID, GRID) for part in board.parts], TOLERANCE)
    for part, figure in zip(board.parts, figures, strict=True):
        part.figure = tidied(figure, GRID, TOLERANCE / 4)


def import_board(options: argparse.Namespace, notes: Notes) -> Entry:
    """The deck, for the options of `cli`."""
    source: Path = options.source
    files = read_folder(source, dict(given.rpartition("=")[::2] for given in options.layer))
    if unused := [file.name for file in files if file.role == "ignore" and not file.name.endswith(".yaml")]:
        notes.append(f"Did not use {listed(unused, 40)}.")
    simulation_file = with_role(files, "simulation")
    simulation = json_of(simulation_file) if simulation_file else {}
    if foreign := sorted(set(simulation) - {"format_version", "frequency", "ports", "via"}):
        notes.append(
            f"simulation.json: did not use {listed(foreign)}. The mesh is automatic, and every port is driven."
        )
    via = simulation.get("via") if isinstance(simulation.get("via"), dict) else {}
    plating = number((via or {}).get("plating_thickness", 0), "simulation.json: 'plating_thickness'", 0) / 1000

    board = read_board(
        files,
        _layers(files, options, notes),
        eps=options.eps,
        tan_delta=options.tan_delta,
        mask=not options.no_mask,
        box_outline=options.box_outline,
        notes=notes,
    )
    notes.insert(0, f"x and y count from the board's corner, {place(*board.corner)} mm in the Gerber files.")
    parts = [part for file in files if file.role == "positions" for part in read_parts(file)]
    marks = marked_ports(parts, (simulation_file, simulation) if simulation_file else None, board, options.impedance)
    modelled = {mark.name for mark in marks} | {given.partition("=")[0] for given in options.load}
    marks += [
        named_port(text, n, board, options.impedance, notes) for n, text in enumerate(options.port, len(marks) + 1)
    ]
    names = [mark.name for mark in marks]
    if twice := [name for name in names if names.count(name) > 1]:
        raise LayoutError(f"two ports are called {twice[0]}")

    for mark in marks:
        add_lead(board, mark, notes)
    if options.nets:
        cut_to_nets(board, options.nets, options.margin, notes)
    if options.region:
        cut_to_region(board, shapely.box(*options.region), notes)
    if options.nets or options.region:
        beyond = [
            mark.name for mark in marks if mark.name in modelled and not shapely.intersects_xy(board.outline, *mark.at)
        ]
        if beyond:
            notes.append(f"Left out ports beyond the cut: {listed(beyond)}.")
        marks = [mark for mark in marks if mark.name not in beyond]
    _close_slits(board, options.min_gap, notes)
    _tidy(board)

    shapely.prepare([copper.figure for copper in board.coppers])
    components = {
        pad.name.split(".")[0]: ""
        for copper in board.coppers
        for pad in copper.pads
        if copper.figure.intersects(pad.shape)
    } or {part.reference: "" for part in parts}
    components |= {part.reference: f" ({part.value})" for part in parts if part.reference in components}
    if absent := [name + value for name, value in sorted(components.items()) if name not in modelled]:
        notes.append(f"Left out components, so their pads are open: {listed(absent, 40)}. --load adds one.")
    if not marks:
        notes.append("The deck has no port, and cannot be solved without one. Add --port.")

    materials, geometry = _bodies(board, plating)
    deck: Entry = {
        "title": source.resolve().stem if source.is_file() else source.resolve().name,
        "units": "mm",
        "frequency": _band(simulation, options, notes),
        "sweep": "adaptive",
        "mesh": {"max_ratio": GROWTH},
        "materials": materials,
        "ports": [port_entry(board, mark, notes) for mark in marks],
        "loads": [],
        "geometry": geometry,
    }
    for text in options.load:
        key, entry = load_entry(board, text)
        deck[key].append(entry)
    return deck
