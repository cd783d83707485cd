"""Reads one cell of a GDSII or OASIS file."""

import warnings
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gdstk
import shapely

from ..messages import LayoutError, listed
from ..planar import Figure, filled
from .stack import LayerNumber

_CONTEXT_CELL = "$$$CONTEXT_INFO$$$"
"""Where KLayout keeps the metadata of a GDSII file."""
_GDS_START, _GDS_END = b"\x00\x06\x00\x02", b"\x00\x04\x04"
_OASIS_START, _OASIS_END_BYTES = b"%SEMI-OASIS\r\n", 256


@dataclass
class Layout:
    cell: Any
    grid: float
    metadata: list[str]
    """KLayout's META entries of the file and of the cell."""
    outlines: dict[LayerNumber, list[Any]]
    """The corners of each polygon, with the cells within put in place."""

    def figure(self, layer: LayerNumber) -> Figure:
        shapes = [filled(map(tuple, points)) for points in self.outlines[layer]]
        return shapely.union_all(shapes, grid_size=self.grid)


def _library(path: Path) -> Any:
    content = path.read_bytes()
    is_oasis = content.startswith(_OASIS_START)
    if not is_oasis and not content.startswith(_GDS_START):
        raise LayoutError(f"{path} is neither a GDSII nor an OASIS file")
    if content[-_OASIS_END_BYTES:][:1] != b"\x02" if is_oasis else not content.rstrip(b"\0").endswith(_GDS_END):
        raise LayoutError(f"{path} is cut short: it lacks its end record")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            library = gdstk.read_oas(str(path), unit=1e-6) if is_oasis else gdstk.read_gds(str(path), unit=1e-6)
        except (OSError, RuntimeError, MemoryError) as error:
            raise LayoutError(f"{path} is damaged: {error}") from error
    if problems := [str(entry.message) for entry in caught if "reference" not in str(entry.message).lower()]:
        raise LayoutError(f"{path} cannot be read whole: {problems[0]}")
    if not 1e-15 < library.precision < 1e-3:
        raise LayoutError(f"{path} has unknown units: its grid would be {library.precision:g} m")
    return library


def _chosen_cell(library: Any, path: Path, name: str | None) -> Any:
    cells = {cell.name: cell for cell in library.cells if cell.name != _CONTEXT_CELL}
    placed = {reference.cell_name for cell in cells.values() for reference in cell.references}
    tops = sorted(set(cells) - placed)
    if name is None and len(tops) != 1:
        raise LayoutError(f"{path} has {len(tops)} top cells. Choose one with --cell: {listed(tops, 30)}")
    if name is not None and name not in cells:
        raise LayoutError(f"{path} has no cell {name}. It has {listed(tops + sorted(placed), 30)}")

    whole: set[str] = set()

    def require_whole(cell: str, parents: list[str]) -> None:
        if cell not in cells:
            raise LayoutError(f"{path}: the cell {parents[-1]} uses the cell {cell}, which is not in the file")
        if cell in parents:
            raise LayoutError(f"{path}: the cell {cell} contains itself")
        for child in {reference.cell_name for reference in cells[cell].references} - whole:
            require_whole(child, [*parents, cell])
        whole.add(cell)

    require_whole(name or tops[0], [])
    return cells[name or tops[0]]


def _metadata(library: Any, cell: Any) -> list[str]:
    holders = [library, cell]
    for context in (other for other in library.cells if other.name == _CONTEXT_CELL):
        holders += [*context.polygons, *(entry for entry in context.references if entry.cell_name == cell.name)]
    values = [value for holder in holders for entry in holder.properties for value in entry[1:]]
    return [value.rstrip(b"\0").decode(errors="replace") for value in values if isinstance(value, bytes)]


def read_layout(path: Path, cell_name: str | None) -> Layout:
    library = _library(path)
    cell = _chosen_cell(library, path, cell_name)
    outlines = defaultdict(list)
    for polygon in cell.get_polygons():
        outlines[polygon.layer, polygon.datatype].append(polygon.points)
    return Layout(cell, library.precision * 1e6, _metadata(library, cell), dict(outlines))
