"""A deck on its mesh."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core, _worker
from ._deck import Deck, DeckText


class Surface(NamedTuple):
    """One material as it was meshed. Faces and wires are indexed [number, lowest or highest corner, axis]."""

    material: str
    metal: bool
    faces: NDArray[np.float64]
    wires: NDArray[np.float64]


class Model:
    """Checks and meshes a deck without solving it. Lengths are in metres."""

    def __init__(self, deck: Deck, *, set: Mapping[str, Any] | None = None) -> None:
        text = DeckText(deck, set)
        with text.explaining():
            meshed = _worker.call(lambda: _core.meshed_model(text.text, text.path, text.overrides))
        self.unit: tuple[str, float] = meshed["unit"]
        """The deck's unit of length, and its size."""
        self.lines: list[NDArray[np.float64]] = [np.array(lines) for lines in meshed["lines"]]
        """Of the mesh along x, y and z, without the PML."""
        self.surfaces = [
            Surface(name, metal, np.reshape(faces, (-1, 2, 3)), np.reshape(wires, (-1, 2, 3)))
            for name, metal, faces, wires in meshed["materials"]
        ]
        self.elements = [(name, np.array(corners)) for name, *corners in meshed["elements"]]
        """Ports, loads and currents, each with its two corners."""
        self.warnings: list[str] = meshed["warnings"]

    @property
    def cells(self) -> tuple[int, ...]:
        return tuple(len(lines) - 1 for lines in self.lines)

    def plot(self, ax: Any = None) -> Any:
        """The bodies in three dimensions. Returns matplotlib's axes."""
        from . import plots

        return plots.model(self, ax)

    def plot_mesh(self, along: str = "z", ax: Any = None) -> Any:
        """The mesh and the bodies, seen along an axis."""
        from . import plots

        return plots.mesh(self, along, ax)

    def __repr__(self) -> str:
        return f"<oth.Model of {' x '.join(map(str, self.cells))} cells>"
