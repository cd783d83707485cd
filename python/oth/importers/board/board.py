"""A board as figures at heights, put together from its files."""

from dataclasses import dataclass, field, replace

import shapely
from shapely import affinity

from ..messages import LayoutError, Notes, listed, place
from ..planar import Figure, Point, area_of, polygons
from . import gerber
from .drills import Hole, read_holes
from .folder import File, with_role
from .stackup import Layer, copper_files, fill_in_materials


@dataclass
class Copper:
    """A sheet. Its thickness sets its loss and takes no room, so that each dielectric keeps its own."""

    layer: Layer
    z: float
    figure: Figure
    number: int
    """Among the layers of the whole board, from 1 at the top."""
    pads: list[gerber.Pad] = field(default_factory=list)
    net_points: list[tuple[str, Point]] = field(default_factory=list)


@dataclass
class Dielectric:
    layer: Layer
    z: tuple[float, float]
    figure: Figure


@dataclass
class Via:
    hole: Hole
    coppers: range
    """The indices of the layers that it passes."""


@dataclass
class Board:
    """x and y start at the lower left corner of the outline, and z at the top copper."""

    corner: Point
    """In the coordinates of the Gerber files."""
    outline: Figure
    coppers: list[Copper] = field(default_factory=list)
    dielectrics: list[Dielectric] = field(default_factory=list)
    vias: list[Via] = field(default_factory=list)

    @property
    def parts(self) -> list[Copper | Dielectric]:
        return [*self.dielectrics, *self.coppers]

    def from_files(self, figure: Figure) -> Figure:
        return affinity.translate(figure, -self.corner[0], -self.corner[1])

    def point_from_files(self, point: Point) -> Point:
        return point[0] - self.corner[0], point[1] - self.corner[1]


def _copper(board: Board, layer: Layer, z: float, file: File, image: gerber.Image, notes: Notes) -> Copper:
    figure = board.from_files(image.figure)
    if gerber.is_negative(file.name, file.text):
        notes.append(f"{file.name} is a negative: its copper is what it does not draw.")
        figure = board.outline.difference(figure)
    outside = figure.difference(board.outline.buffer(0.002)).area
    if outside > 0.9 * figure.area:
        raise LayoutError(f"the copper of {file.name} lies outside the outline. Do the files share origin and units?")
    if outside > 0:
        notes.append(f"{file.name}: left out {outside:.3g} mm² of copper outside the outline.")
    if figure.is_empty:
        notes.append(f"{file.name} has no copper.")
    pads = [gerber.Pad(p.name, board.from_files(p.shape), board.point_from_files(p.centre)) for p in image.pads]
    nets = [(net, board.point_from_files(point)) for net, point in image.net_points]
    number = file.copper_number or len(board.coppers) + 1
    return Copper(layer, z, area_of(figure.intersection(board.outline)), number, pads, nets)


def _mask_files(layers: list[Layer], coppers: list[File], files: list[File], notes: Notes) -> dict[int, File]:
    """By the index of the layer, for the masks that are modelled."""
    found = {}
    for side, index, copper in (("top", 0, coppers[0]), ("bottom", len(layers) - 1, coppers[-1])):
        file, layer = with_role(files, f"{side}-mask"), layers[index]
        if layer.kind != "mask" or layer.thickness == 0:
            if file:
                notes.append(f"Left out {file.name}: the stack-up has no solder mask there.")
        elif copper.role != side and with_role(files, side):
            notes.append(f"Left out {layer.name}: the copper that it covers is not in the stack-up.")
        elif file is None:
            notes.append(f"Left out {layer.name}: there is no Gerber file for it.")
        else:
            found[index] = file
    return found


def _registered(board: Board, holes: list[Hole], name: str, notes: Notes) -> list[Hole]:
    """Drill files count from the origin of the Gerber files, or from the corner as gerber2ems has them."""
    shifted = [replace(hole, path=[board.point_from_files(point) for point in hole.path]) for hole in holes]

    def inside(candidate: list[Hole]) -> int:
        return int(shapely.intersects_xy(board.outline.buffer(0.5), [hole.path[0] for hole in candidate]).sum())

    if inside(holes) > 2 * inside(shifted):
        notes.append(f"{name} counts from the corner of the board, not from the origin of the Gerber files.")
        shifted = holes
    if 2 * inside(shifted) < len(holes):
        raise LayoutError(f"most holes of {name} lie outside the board. Export it with the Gerber files' origin")
    return shifted


def _drill(board: Board, file: File, notes: Notes) -> None:
    holes = read_holes(file.name, file.text)
    if not holes:
        return
    holes = _registered(board, holes, file.name, notes)
    if any(hole.plated is None for hole in holes):
        notes.append(f"{file.name} does not say which holes are plated. Those in copper are taken to be.")
    shapely.prepare([board.outline, *(copper.figure for copper in board.coppers)])
    bare, unused = [], []
    for hole in holes:
        first, last = hole.span or (1, board.coppers[-1].number)
        passed = [index for index, copper in enumerate(board.coppers) if first <= copper.number <= last]
        in_copper = (shapely.intersects_xy(board.coppers[index].figure, *hole.path[0]) for index in passed)
        if hole.plated is False or hole.plated is None and not any(in_copper):
            bare.append(hole.shape)
        elif len(passed) > 1 and board.outline.intersects(hole.shape):
            board.vias.append(Via(hole, range(passed[0], passed[-1] + 1)))
        else:
            unused.append(place(*hole.path[0]))
    if unused:
        notes.append(f"{file.name}: left out holes that join no two layers of the model, at {listed(unused, 4)}.")
    if bare:
        drilled = shapely.union_all(bare)
        for part in board.parts:
            part.figure = area_of(part.figure.difference(drilled))


def read_board(
    files: list[File],
    layers: list[Layer],
    *,
    eps: float | None,
    tan_delta: float | None,
    mask: bool,
    box_outline: bool,
    notes: Notes,
) -> Board:
    of_copper = copper_files(layers, files, notes)
    images = [gerber.read_image(file.name, file.text, notes) for file in of_copper]
    if box_outline:
        outline = shapely.union_all([image.figure.envelope for image in images]).envelope
    elif file := with_role(files, "outline"):
        outline = gerber.read_outline(file.name, file.text, notes)
    else:
        raise LayoutError(
            "the board's outline (Edge.Cuts) is missing. Name its file with --layer FILE=outline, "
            "or give --box-outline for the rectangle round the copper"
        )
    if not polygons(outline):
        raise LayoutError("the board has no area")
    board = Board(outline.bounds[:2], outline)
    board.outline = board.from_files(outline)

    masks = _mask_files(layers, of_copper, files, notes) if mask else {}
    if not mask:
        notes.append("Left out the solder mask, as asked.")
    if any(layer.kind == "mask" for layer in layers[1:-1]):
        raise LayoutError("the stack-up has a solder mask between other layers")
    used = {index: layer for index, layer in enumerate(layers) if layer.kind != "mask" or index in masks}
    fill_in_materials(list(used.values()), eps, tan_delta, notes)
    first_copper = next(index for index, layer in used.items() if layer.kind == "copper")
    z = sum(layer.thickness for index, layer in used.items() if index < first_copper)
    for index, layer in used.items():
        if layer.kind == "copper":
            if board.coppers and board.coppers[-1].z == z:
                raise LayoutError(f"the stack-up has no dielectric above {layer.name}")
            count = len(board.coppers)
            board.coppers.append(_copper(board, layer, z, of_copper[count], images[count], notes))
            continue
        figure = board.outline
        if file := masks.get(index):
            # The file draws the openings. Some tools call that a positive, which a true one is told from by its area.
            drawn = board.from_files(gerber.read_image(file.name, file.text, notes).figure)
            positive = gerber.attribute(file.text, "FilePolarity") == ["Positive"] and drawn.area > figure.area / 2
            figure = figure.intersection(drawn) if positive else figure.difference(drawn)
        board.dielectrics.append(Dielectric(layer, (z - layer.thickness, z), area_of(figure)))
        z -= layer.thickness

    drills = [file for file in files if file.role == "drill"]
    if not drills and any(image.via_pads for image in images):
        raise LayoutError("the drill file is missing: the copper has the pads of vias")
    if not drills:
        notes.append("There is no drill file, so the board has no vias.")
    for file in drills:
        _drill(board, file, notes)
    return board
