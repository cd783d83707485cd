"""Where the user wants ports: in gerber2ems's files, or on the command line."""

import csv
import math
import re
from dataclasses import dataclass
from typing import Any

import shapely

from ..messages import LayoutError, Notes, listed, number
from ..planar import Point
from .board import Board
from .folder import File
from .stackup import entries


@dataclass
class Mark:
    name: str
    at: Point
    impedance: float
    layer: int | None = None
    """Indices of copper layers. What is None is found from the copper."""
    plane: int | None = None
    across: int | None = None
    """The axis along which the port's width lies."""
    width: float | None = None
    lead: Point | None = None
    """gerber2ems's ports are pieces of line, which reach this far from the mark."""


@dataclass(frozen=True)
class Part:
    """A row of a position file."""

    reference: str
    value: str
    at: Point
    rotation: float
    on_top: bool


def read_parts(file: File) -> list[Part]:
    """KiCad's position file, as CSV or as text in columns."""
    lines = file.text.splitlines()
    first = next((n for n, line in enumerate(lines) if re.search(r"(?i)\bposx\b", line)), None)
    if first is None:
        raise LayoutError(f"{file.name} has no heading with Ref, PosX, PosY, Rot and Side")
    delimiter = next((sign for sign in "\t;," if sign in lines[first]), " ")
    scale = 25.4 if re.search(r"(?i)unit = inch", file.text) else 1.0
    rows = csv.reader([lines[first].lstrip("# "), *lines[first + 1 :]], delimiter=delimiter, skipinitialspace=True)
    heading = [cell.strip().lower() for cell in next(rows)]
    parts = []
    for line, cells in enumerate(rows, first + 2):
        if not "".join(cells).strip() or cells[0].startswith("#"):
            continue
        row = dict(zip(heading, map(str.strip, cells), strict=False))
        where = f"{file.name}:{line}:"
        if any(cell.strip() for cell in cells[len(heading) :]):
            raise LayoutError(f"{where} the row has more cells than the heading")
        x, y, rotation = (
            number(row[key].replace(",", ".") if key in row else None, f"{where} {key}")
            for key in ("posx", "posy", "rot")
        )
        side = row.get("side", "").lower()
        if side not in ("top", "bottom"):
            raise LayoutError(f"{where} the side is '{side}', and not top or bottom")
        parts.append(Part(row.get("ref", ""), row.get("val", ""), (x * scale, y * scale), rotation, side == "top"))
    return parts


def _apply_settings(mark: Mark, rotation: float, settings: dict[str, Any], board: Board, where: str) -> None:
    def layer(key: str) -> int | None:
        if settings.get(key) is None:
            return None
        index = number(settings[key], f"{where} '{key}'", 0)
        if index not in range(len(board.coppers)):
            raise LayoutError(
                f"{where} '{key}' is {index:g}, but the stack-up's copper is 0 to {len(board.coppers) - 1}"
            )
        return int(index)

    mark.layer, mark.plane = mark.layer if layer("layer") is None else layer("layer"), layer("plane")
    if "width" in settings:
        mark.width = number(settings["width"], f"{where} 'width' in micrometres", 1) / 1000
    if "length" in settings and mark.across is not None:
        length = number(settings["length"], f"{where} 'length' in micrometres", 0) / 1000
        mark.lead = -length * round(math.sin(math.radians(rotation))), length * round(math.cos(math.radians(rotation)))
    mark.impedance = number(settings.get("impedance", mark.impedance), f"{where} 'impedance'", 1e-6)


def marked_ports(
    parts: list[Part], simulation: tuple[File, dict[str, Any]] | None, board: Board, impedance: float
) -> list[Mark]:
    """The parts SP1, SP2 and so on, with their settings from simulation.json."""
    ports: dict[int, Part] = {}
    for part in parts:
        found = re.fullmatch(r"(?i)SP([1-9]\d*)", part.reference)
        # SP also stands for a loudspeaker.
        if found and (simulation or "port" in part.value.lower()) and ports.setdefault(int(found[1]), part) is not part:
            raise LayoutError(f"the position files have {part.reference} twice")
    settings = entries(simulation[1], "ports", simulation[0]) if simulation else []
    if missing := [f"SP{n}" for n in range(1, len(settings) + 1) if n not in ports]:
        raise LayoutError(f"simulation.json has {len(settings)} ports, but no position file has {listed(missing)}")

    # gerber2ems counts from the corner, and KiCad by default from the origin of the Gerber files.
    origins = [[part.at for part in ports.values()], [board.point_from_files(part.at) for part in ports.values()]]
    places = max(
        origins if simulation else origins[::-1],
        key=lambda points: sum(shapely.intersects_xy(board.outline.buffer(0.01), *point) for point in points),
    )
    marks = []
    for (count, part), at in sorted(zip(ports.items(), places, strict=True), key=lambda entry: entry[0][0]):
        mark = Mark(f"SP{count}", at, impedance, layer=0 if part.on_top else len(board.coppers) - 1)
        if part.rotation % 90 == 0:
            mark.across = int(part.rotation // 90) % 2
        if count <= len(settings):
            _apply_settings(mark, part.rotation, settings[count - 1], board, f"simulation.json: port {count}:")
        marks.append(mark)
    return marks


def _layer_index(board: Board, name: str) -> int:
    names = [copper.layer.name for copper in board.coppers]
    if name not in names:
        raise LayoutError(f"there is no copper layer {name}. The stack-up has {listed(names)}")
    return names.index(name)


def named_port(text: str, count: int, board: Board, impedance: float, notes: Notes) -> Mark:
    """From [NAME=]PAD[@LAYER[:PLANE]], where X,Y may stand for PAD."""
    found = re.fullmatch(r"(?:([^=]+)=)?([^=@]+)(?:@([^:]+)(?::(.+))?)?", text)
    if found is None:
        raise LayoutError(f"--port {text}: write a pad as in=J1.1, or a point as in=12.5,3")
    name, where = found[1], found[2]
    layer, plane = (None if given is None else _layer_index(board, given) for given in (found[3], found[4]))
    if "," in where:
        x, y = (number(value, f"--port {text}: a coordinate") for value in where.split(",", 1))
        return Mark(name or f"port{count}", (x, y), impedance, layer, plane)
    pads = [(index, pad) for index, copper in enumerate(board.coppers) for pad in copper.pads]
    chosen = [(index, pad) for index, pad in pads if pad.name == where and layer in (None, index)]
    if not chosen:
        names = sorted({pad.name for _, pad in pads})
        own = [pad for pad in names if pad.split(".")[0] == where.split(".")[0]]
        hint = f"There are {listed(own or names, 30)}" if names else "The Gerber files name none, so give X,Y"
        raise LayoutError(f"--port {text}: there is no such pad. {hint}")
    if len({pad.centre for _, pad in chosen}) > 1:
        notes.append(f"There are several pads {where}. The port is on the first.")
    on_one_layer = len({index for index, _ in chosen}) == 1
    return Mark(name or where, chosen[0][1].centre, impedance, chosen[0][0] if on_one_layer else None, plane)
