"""Results and their derivatives by the permittivity of a region."""

import operator
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
import yaml
from numpy.typing import ArrayLike, NDArray

from . import _core, _worker
from ._deck import Deck, DeckText, gpu_ordinal, index_of
from .errors import DeckWarning, ResourceError

T = TypeVar("T")
Complexes = NDArray[np.complex128]
_QUANTITIES = ["Ex", "Ey", "Ez", "Hx", "Hy", "Hz"]
_SIDES = ["transmitted", "reflected"]
_AMPLITUDES = ["theta", "phi", "e_theta", "e_phi"]
COARSE_EPS_RATIO = 1.5
"""Beyond this factor on `eps_max`, a wave has a fifth fewer cells than the deck asks for."""
GAIN_RATIO = 1e-6
"""A smaller imaginary part may be the rounding of single precision."""


class S(NamedTuple):
    """The wave out of one port when another is driven. Ports go by name, or by number from 0."""

    out: int | str
    source: int | str = 0


class Order(NamedTuple):
    """An amplitude of a diffraction order.

    e_theta and e_phi are those of results.json. theta and phi are scaled, so that the squared magnitude is the share
    of the incident power.
    """

    m: int
    n: int
    side: Literal["transmitted", "reflected"] = "transmitted"
    component: Literal["theta", "phi", "e_theta", "e_phi"] = "theta"


class Probe(NamedTuple):
    """A component of the total field, at a point in the deck's units."""

    at: Sequence[float]
    component: Literal["Ex", "Ey", "Ez", "Hx", "Hy", "Hz"]
    source: int | str = 0


Output = S | Order | Probe


class Design:
    """A deck with a box of voxels whose permittivities change. The box is its last body.

    box:         Two opposite corners, in the deck's units.
    shape:       (nz, ny, nx) of the arrays `eps`, which may be complex.
    eps_max:     The permittivity for which the automatic mesh is made. By default the highest of the deck.
    reciprocity: Whether derivatives of S come from the ports' own fields, with no further solve. By default they do
                 where that is exact: for lumped ports and closed guides.

    `deck`, `device` and `set` are as for `solve`. Derivatives are complex ones: d(value) = sum(derivative * d(eps)).
    """

    def __init__(
        self,
        deck: Deck,
        box: ArrayLike,
        shape: Sequence[int],
        device: str | None = None,
        *,
        set: Mapping[str, Any] | None = None,
        eps_max: float | None = None,
        reciprocity: bool | None = None,
    ) -> None:
        self._owned: list[_core.Design] = []
        self.shape = tuple(map(operator.index, shape))
        corners = np.array(box, dtype=float)
        if len(self.shape) != 3 or corners.shape != (2, 3):
            raise ValueError("box is two corners [x, y, z], and shape is (nz, ny, nx)")
        self.box: list[list[float]] = np.sort(corners, axis=0).tolist()
        text, ordinal = DeckText(deck, set), gpu_ordinal(device)

        def make(gpu: int | None) -> None:
            arguments = text.text, text.path, text.overrides, self.box, self.shape[::-1], gpu, eps_max, reciprocity
            self._owned.append(_core.Design(*arguments))

        def start() -> dict[str, Any]:
            if device in (None, "auto") and _core.gpu_count() > 0:
                try:
                    make(0)
                except ResourceError as error:
                    warnings.warn(f"solving on the CPU, as no GPU is usable: {error}", stacklevel=1)
            if not self._owned:
                make(ordinal)
            return self._owned[0].facts()

        with text.explaining():
            facts = _worker.call(start)
        text.warn(facts["warnings"])
        self.hz: NDArray[np.float64] = np.array(facts["hz"])
        self.sources: list[str] = facts["sources"]
        self.ports = self.sources[: facts["ports"]]
        self.cells: tuple[int, ...] = tuple(facts["cells"])
        """(nx, ny, nz), without the PML."""
        self.eps_max: float = facts["eps_max"]
        self._unit: float = facts["unit"]
        self._warns_of_mesh = self._warns_of_gain = True

    def __del__(self) -> None:
        _worker.release(self._owned)

    @property
    def solves(self) -> int:
        """How many there have been."""
        return self._owned[0].counts()[0]

    @property
    def iterations(self) -> int:
        """Of all those solves."""
        return self._owned[0].counts()[1]

    def _compiled(self, outputs: Sequence[Output]) -> list[_core.SEntry | _core.OrderAmplitude | _core.ProbeValue]:
        compiled: list[_core.SEntry | _core.OrderAmplitude | _core.ProbeValue] = []
        for output in outputs:
            if isinstance(output, S):
                compiled.append(_core.SEntry(*(index_of(port, self.ports, "port") for port in output)))
            elif isinstance(output, Order):
                reflected = index_of(str(output.side), _SIDES, "side") == 1
                kind = index_of(str(output.component), _AMPLITUDES, "component")
                compiled.append(_core.OrderAmplitude(output.m, output.n, reflected, kind % 2 == 1, kind < 2))
            elif isinstance(output, Probe):
                at = [float(length) * self._unit for length in output.at]
                quantity = index_of(str(output.component), _QUANTITIES, "component")
                compiled.append(_core.ProbeValue(at, quantity, index_of(output.source, self.sources, "source")))
            else:
                raise TypeError(f"outputs is a list of oth.S, oth.Order and oth.Probe, and cannot hold {output!r}")
        return compiled

    def _checked(self, eps: ArrayLike) -> Complexes:
        voxels = np.array(eps, dtype=np.complex128, order="C")
        if voxels.shape != self.shape:
            raise ValueError(f"eps has the shape {voxels.shape}, and the design {self.shape}")
        if not np.isfinite(voxels).all() or not voxels.all():
            raise ValueError("each permittivity must be finite, and not zero")
        return voxels

    def _with(self, eps: ArrayLike, work: Callable[[_core.Design], T]) -> T:
        voxels = self._checked(eps)
        if self._warns_of_mesh and (highest := voxels.real.max()) > COARSE_EPS_RATIO * self.eps_max:
            self._warns_of_mesh = False
            message = f"eps reaches {highest:.3g}, but eps_max is {self.eps_max:.3g}: an automatic mesh is too coarse"
            warnings.warn(message, DeckWarning, stacklevel=3)

        if self._warns_of_gain and (voxels.imag > GAIN_RATIO * abs(voxels)).any():
            self._warns_of_gain = False
            message = "eps has gain: the time factor is exp(+jwt), so loss has a negative imaginary part"
            warnings.warn(message, DeckWarning, stacklevel=3)

        def task() -> T:
            self._owned[0].set_permittivity(voxels)
            return work(self._owned[0])

        return _worker.call(task)

    def values(self, eps: ArrayLike, outputs: Sequence[Output]) -> Complexes:
        """[frequency, output]."""
        compiled = self._compiled(outputs)
        rows = self._with(eps, lambda core: [[core.value(f, one) for one in compiled] for f in range(len(self.hz))])
        return np.array(rows, dtype=np.complex128)

    def s(self, eps: ArrayLike) -> Complexes:
        """[frequency, i, j]: the wave out of port i when port j is driven."""
        ports = range(len(self.ports))
        return self.values(eps, [S(i, j) for i in ports for j in ports]).reshape(len(self.hz), len(ports), len(ports))

    def _gradients(self, eps: ArrayLike, outputs: Sequence[Output], weights: Complexes) -> Complexes:
        compiled = self._compiled(outputs)
        result = np.zeros((len(self.hz), *self.shape), dtype=np.complex128)

        def work(core: _core.Design) -> None:
            for frequency, row in enumerate(weights):
                core.gradient(frequency, compiled, row.tolist(), result[frequency])

        self._with(eps, work)
        return result

    def jacobian(self, eps: ArrayLike, out: int | str | Output, source: int | str = 0) -> Complexes:
        """dS[frequency, out, source] / d(eps), as [frequency, nz, ny, nx]. `out` may also be any output."""
        output = out if isinstance(out, S | Order | Probe) else S(out, source)
        return self._gradients(eps, [output], np.ones((len(self.hz), 1), dtype=np.complex128))

    def gradient(self, eps: ArrayLike, outputs: Sequence[Output], weights: ArrayLike) -> Complexes:
        """The derivative of sum(weights * values(eps, outputs)) for fixed weights, as [nz, ny, nx].

        The outputs of one source share one solve. For the sum of abs(values) ** 2 and a real eps, give the weights
        2 * conj(values) and take the real part.
        """
        full = np.broadcast_to(np.asarray(weights, dtype=np.complex128), (len(self.hz), len(outputs)))
        total: Complexes = self._gradients(eps, outputs, full).sum(axis=0)
        return total

    def deck(self, eps: ArrayLike, file: str | os.PathLike[str]) -> dict[str, Any]:
        """A deck for `solve`, on the same mesh and with `eps` as voxels, which are written to this HDF5 file."""
        import h5py

        voxels = self._checked(eps)
        with h5py.File(file, "w") as stored:
            stored["eps"] = voxels if voxels.imag.any() else voxels.real
        deck: dict[str, Any] = yaml.load(self._owned[0].meshed_deck(), yaml.BaseLoader)
        body = {"file": str(Path(file).absolute()), "dataset": "eps", "from": self.box[0], "to": self.box[1]}
        return deck | {"geometry": [*deck.get("geometry", []), {"name": "design", "voxels": body}]}
