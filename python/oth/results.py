"""The files of a run, as arrays."""

import html
import json
import os
import re
import shutil
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._deck import index_of
from .model import Model

if TYPE_CHECKING:
    import skrf
    import xarray

Complexes = NDArray[np.complex128]
_COMPONENTS = ["x", "y", "z"]
_SOLVE_RESULTS = (
    *("iterations", "power", "cross_section", "reflectance", "transmittance"),
    *("radiation_efficiency", "total_efficiency", "main_lobe", "sar", "beam_coupling"),
)


def _complex(pairs: Any) -> Complexes:
    """results.json has [re, im] for a complex number, and null for what is not finite."""
    parts = np.array(pairs, dtype=float)
    return parts.view(np.complex128)[..., 0] if parts.size else parts.astype(np.complex128)


def _numbers(values: dict[str, Any], prefix: str = "") -> dict[str, float]:
    """Those in nested maps too, under their keys joined by underscores."""
    found: dict[str, float] = {}
    for key, value in values.items():
        if isinstance(value, dict) and key != "lost_by_body":
            found |= _numbers(value, f"{prefix}{key}_")
        elif isinstance(value, int | float):
            found[prefix + key] = value
    return found


class Report:
    """report.html. A notebook shows it in a frame."""

    def __init__(self, text: str) -> None:
        self.html = text

    def save(self, path: str | os.PathLike[str]) -> None:
        Path(path).write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        return f'<iframe srcdoc="{html.escape(self.html)}" style="width:100%;height:800px;border:0"></iframe>'


class Results:
    """What a run of `oth.solve` or of oth_cuda left in a folder. Units are SI, and angles are in degrees."""

    def __init__(self, folder: str | os.PathLike[str], owner: object = None) -> None:
        """`owner` is kept alive, since the folder may last only as long as it does."""
        self.folder = Path(folder).absolute()
        self._owner = owner
        self._stamp = self._present_stamp()
        self.data: dict[str, Any] = json.loads((self.folder / "results.json").read_bytes())
        """All of results.json."""
        self.log = ""
        """What `oth.solve` would have printed as oth_cuda."""
        self.converged: bool = self.data["converged"]
        self.warnings: list[str] = self.data.get("warnings", [])
        points = self.data["frequencies"]
        self._solved = [point for point in points if point.get("solves")]
        self.hz: NDArray[np.float64] = np.array([point["hz"] for point in points], dtype=float)
        self.zin: Complexes = _complex([point.get("zin", []) for point in points])
        """[frequency, port]."""
        ports = len(points[0].get("s", [])) if points else 0
        self.s: Complexes = _complex([point.get("s", []) for point in points]).reshape(len(points), ports, ports)
        """[frequency, i, j]: the wave out of port i when port j is driven."""
        self.sources: list[str] = [solve["source"] for solve in self._solved[0]["solves"]] if self._solved else []
        """The ports, the deck's other sources as one, its beam, and then the drives."""
        self.ports = self.sources[:ports]

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if path := getattr(self._owner, "path", None):
            self.folder = Path(path)
            self._stamp = self._present_stamp()

    def _present_stamp(self) -> tuple[int, int]:
        status = (self.folder / "results.json").stat()
        return status.st_ino, status.st_mtime_ns

    def _file(self, name: str) -> Path:
        if self._present_stamp() != self._stamp:
            raise RuntimeError(f"a later run has replaced the files in {self.folder}")
        return self.folder / name

    def _own_files(self, pattern: str) -> list[Path]:
        """The folder may hold the user's files too, which oth.files does not list."""
        listed = self._file("oth.files").read_text(errors="replace")
        return [
            path for path in sorted(self.folder.iterdir()) if re.fullmatch(pattern, path.name) and path.name in listed
        ]

    @cached_property
    def network(self) -> "skrf.Network":
        """S as in the Touchstone file, with the ports' names and reference impedances."""
        import skrf

        if not self.ports:
            raise ValueError("the deck has no ports")
        network = skrf.Network()
        network.read_touchstone(str(self._own_files(rf".*\.s{len(self.ports)}p")[0]))
        network.port_names = self.ports
        return network

    def _by_frequency(self, key: str, need: str) -> list[Any]:
        points = self.data["frequencies"]
        if not points or key not in points[0]:
            raise ValueError(f"there is no {key} without {need}")
        return [point[key] for point in points]

    @cached_property
    def mixed_s(self) -> dict[str, Complexes]:
        """Under "dd", "dc", "cd" and "cc": [frequency, i, j], by pair. An "s" stands for the unpaired ports."""
        points = self._by_frequency("mixed_s", "pairs")
        return {kinds: _complex([point[kinds] for point in points]) for kinds in points[0]}

    @cached_property
    def active_s(self) -> Complexes:
        """[frequency, drive, port]. It is NaN at a port that the drive leaves idle."""
        return _complex(self._by_frequency("active_s", "drives"))

    @cached_property
    def group_delay(self) -> NDArray[np.float64]:
        """[frequency, i, j], in seconds. It is NaN where the sweep cannot tell it."""
        return np.array(self._by_frequency("group_delay", "ports and a whole sweep"), dtype=float)

    @cached_property
    def tdr(self) -> "xarray.Dataset":
        """impedance by port and time, and differential and common by pair and time."""
        import xarray

        if "tdr" not in self.data:
            raise ValueError("the deck's outputs ask for no tdr, or its sweep did not end")
        traces = self.data["tdr"]
        return xarray.Dataset(
            {
                name: ((axis, "time"), np.array(traces[name], dtype=float))
                for name, axis in (("impedance", "port"), ("differential", "pair"), ("common", "pair"))
                if name in traces
            },
            {"time": traces["time"], "port": self.ports},
            {"rise_time": traces["rise_time"]},
        )

    @cached_property
    def modes(self) -> "xarray.Dataset":
        """The modes of the wave ports, by port and by each hz that was solved."""
        import xarray

        points = [point for point in self.data["frequencies"] if "modes" in point]
        if not points:
            raise ValueError("there are no modes without wave ports")
        first = points[0]["modes"]
        table = xarray.Dataset(coords={"hz": [point["hz"] for point in points], "port": [m["port"] for m in first]})
        for name in (key for key in first[0] if key != "port"):
            values = [[mode[name] for mode in point["modes"]] for point in points]
            kind = bool if name == "cut_off" else float
            table[name] = ("hz", "port"), _complex(values) if name in ("index", "impedance") else np.array(values, kind)
        return table

    @cached_property
    def eigenmodes(self) -> "xarray.Dataset":
        """hz, q, linewidth, and e and h at any probes, by mode from 1. q is infinite without loss, or NaN if unknown."""
        import xarray

        if "eigenmodes" not in self.data:
            raise ValueError("the deck asks for no eigenmodes, or their search did not end")
        modes = self.data["eigenmodes"]
        columns = {name: np.array([mode[name] for mode in modes], dtype=float) for name in ("hz", "q", "linewidth")}
        columns["q"][columns["linewidth"] == 0] = np.inf
        table = xarray.Dataset(
            {name: ("mode", values) for name, values in columns.items()}, {"mode": np.arange(1, len(modes) + 1)}
        )
        if modes and "probes" in modes[0]:
            table.coords["component"] = _COMPONENTS
            for name in "eh":
                table[name] = ("mode", "probe", "component"), _complex([[p[name] for p in m["probes"]] for m in modes])
        return table

    @cached_property
    def beam_coupling(self) -> "xarray.DataArray":
        """The share of each source's power that leaves as the beam, by hz and source. It is NaN for the beam."""
        table = self.to_xarray()
        if "beam_coupling" not in table:
            raise ValueError("there is no beam_coupling without a beam and another source")
        return table["beam_coupling"]

    @property
    def report(self) -> Report:
        return Report(self._file("report.html").read_text(encoding="utf-8"))

    @cached_property
    def model(self) -> Model:
        """The deck as it was solved, on its mesh."""
        return Model(self._own_files(r"deck\..*yaml")[0])

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Copies all the files of the run into a new folder."""
        shutil.copytree(self._file(""), folder)

    def _stacked(self, key: str, what: str) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        """The frequencies that have `key` in a solve, with their coordinates."""
        points = [point for point in self._solved if any(solve.get(key) for solve in point["solves"])]
        if not points:
            raise ValueError(f"the deck's outputs ask for no {what}")
        return points, {"hz": [point["hz"] for point in points], "source": self.sources}

    def to_xarray(self) -> "xarray.Dataset":
        """S, impedances, L, C and Q, and the single numbers of each solve, which are NaN between solves."""
        import xarray

        table = xarray.Dataset(coords={"hz": self.hz, "source": self.sources})
        if self.ports:
            table.coords.update({"port": self.ports, "driven": self.ports})
            table["s"] = ("hz", "port", "driven"), self.s
        if self.zin.size:
            table["zin"] = ("hz", "port"), self.zin
            for name in ("inductance", "capacitance", "q"):
                if name in self.data["frequencies"][0]:
                    table[name] = ("hz", "port"), np.array(self._by_frequency(name, "ports"), dtype=float)
        columns: dict[str, NDArray[np.float64]] = {}
        for row, point in enumerate(self.data["frequencies"]):
            for column, solve in enumerate(point.get("solves", [])):
                for name, value in _numbers({key: solve.get(key) for key in _SOLVE_RESULTS}).items():
                    columns.setdefault(name, np.full((len(self.hz), len(self.sources)), np.nan))[row, column] = value
        return table.assign({name: (("hz", "source"), values) for name, values in columns.items()})

    @cached_property
    def far_field(self) -> "xarray.Dataset":
        """The field in each polarisation, the axial ratio, and gains or rcs, by hz, source, theta and phi."""
        import xarray

        points, coordinates = self._stacked("far_field", "far field")
        samples = [
            (row, column, sample)
            for row, point in enumerate(points)
            for column, solve in enumerate(point["solves"])
            for sample in solve.get("far_field", [])
        ]
        index = [[row for row, _, _ in samples], [column for _, column, _ in samples]]
        for angle in ("theta", "phi"):
            coordinates[angle], places = np.unique([sample[angle] for *_, sample in samples], return_inverse=True)
            index.append(places.tolist())
        table = xarray.Dataset(coords=coordinates)
        for name in sorted({key for *_, sample in samples for key in sample} - {"theta", "phi"}):
            given = [sample.get(name) for *_, sample in samples]
            values = _complex(given) if name.startswith("e_") else np.array(given, dtype=float)
            grid = np.full([len(values) for values in coordinates.values()], np.nan, dtype=values.dtype)
            grid[tuple(index)] = values
            table[name] = tuple(coordinates), grid
        return table

    @cached_property
    def probes(self) -> "xarray.Dataset":
        """e and h by hz, source, probe and component."""
        import xarray

        points, coordinates = self._stacked("probes", "probes")
        at = np.array([probe["at"] for probe in points[0]["solves"][0]["probes"]])
        coordinates |= {"component": _COMPONENTS} | {axis: ("probe", at[:, n]) for n, axis in enumerate(_COMPONENTS)}
        return xarray.Dataset(
            {
                name: (
                    ("hz", "source", "probe", "component"),
                    _complex([[[probe[name] for probe in solve["probes"]] for solve in p["solves"]] for p in points]),
                )
                for name in "eh"
            },
            coordinates,
        )

    def fields(
        self,
        region: str | None = None,
        *,
        hz: float | None = None,
        source: int | str | None = None,
        mode: int | None = None,
    ) -> "xarray.Dataset":
        """e and h by hz, source, z, y, x and component, with the material at each node, and any sar.

        `region` is plane_1, line_2, volume and so on, and by default the first. Given `hz` or `source`, only the
        nearest frequency or that source is read, and its dimension is dropped. `mode` reads that eigenmode, from 1,
        and drops both. It is 1 by default in a deck with no source.
        """
        import h5py
        import xarray

        with h5py.File(self._file("fields.h5"), "r") as file:
            regions = [name for kind in ("plane", "line", "volume") for name in file if name.startswith(kind)]
            if not regions or region not in (None, *regions):
                raise ValueError(f"the deck's outputs give the fields of {regions}, and no {region or 'others'}")
            group = file[region or regions[0]]
            if mode is None and self.sources:
                by_hz = {own["source_1"].attrs["hz"]: own for key, own in group.items() if key.startswith("frequency")}
                frequencies = sorted(by_hz) if hz is None else [min(by_hz, key=lambda own: abs(own - hz))]
                columns = range(len(self.sources)) if source is None else [index_of(source, self.sources, "source")]
                solves = [[by_hz[own][f"source_{column + 1}"] for column in columns] for own in frequencies]
                sources = [self.sources[column] for column in columns]
                dropped = [name for name, given in (("hz", hz), ("source", source)) if given is not None]
            else:
                path = f"mode_{1 if mode is None else mode}"
                if hz is not None or source is not None:
                    raise ValueError("an eigenmode is chosen by mode, and not by hz or source")
                if path not in group:
                    raise ValueError(f"there are {len(self.data.get('eigenmodes', []))} eigenmodes, and no mode {mode}")
                solves, dropped = [[group[path]]], ["hz", "source"]
                frequencies, sources = [group[path].attrs["hz"]], [path.replace("_", " ")]
            table = xarray.Dataset(
                {
                    name.lower(): (
                        ("hz", "source", "z", "y", "x", "component"),
                        np.array([[s[f"{name}_re"][()] + 1j * s[f"{name}_im"][()] for s in row] for row in solves]),
                    )
                    for name in "EH"
                }
                | {"material": (("z", "y", "x"), group["material"][()])},
                {"hz": frequencies, "source": sources, "component": _COMPONENTS}
                | {axis: group[axis][()] for axis in _COMPONENTS},
                {"material_names": [name.decode() for name in file["material_names"][()]]},
            )
            if "SAR" in solves[0][0]:
                table["sar"] = table.e.dims[:-1], np.array([[s["SAR"][()] for s in row] for row in solves])
        return table.squeeze(dropped)

    def currents(self, *, hz: float | None = None, source: int | str = 0, wires: bool = False) -> "xarray.Dataset":
        """The current by cell and component, in A/m on the metal's faces or in A on its wires, and their corners."""
        import h5py
        import xarray

        name, symbol = ("wire_currents", "I") if wires else ("surface_currents", "J")
        with h5py.File(self._file("fields.h5"), "r") as file:
            if name not in file:
                raise ValueError(f"there are no {name}: ask for outputs.surface_currents, on metal of that kind")
            group, wanted = file[name], self._frequency(hz, source)
            solves = [
                own[f"source_{index_of(source, self.sources, 'source') + 1}"]
                for key, own in group.items()
                if key.startswith("frequency")
            ]
            solve = min(solves, key=lambda own: abs(own.attrs["hz"] - wanted))
            return xarray.Dataset(
                {
                    "current": (("cell", "component"), solve[f"{symbol}_re"][()] + 1j * solve[f"{symbol}_im"][()]),
                    "corners": (("cell", "corner", "component"), group["points"][()][group["cells"][()]]),
                },
                {"hz": solve.attrs["hz"], "component": _COMPONENTS},
            )

    def plot_s(self, ax: Any = None) -> Any:
        """|S| in decibels. Like the other plots it returns matplotlib's axes."""
        from . import plots

        return plots.s_parameters(self, ax)

    def plot_pattern(self, *, hz: float | None = None, source: int | str = 0, ax: Any = None) -> Any:
        """Gain or cross section in the planes phi = 0 and 90. By default at the best match, or mid-band."""
        from . import plots

        far = self.far_field.isel(source=index_of(source, self.sources, "source"))
        return plots.pattern(far.sel(hz=self._frequency(hz, source), method="nearest"), ax)

    def plot_field(
        self,
        component: str = "E",
        region: str | None = None,
        *,
        hz: float | None = None,
        source: int | str = 0,
        mode: int | None = None,
        ax: Any = None,
    ) -> Any:
        """The magnitude of E or H, or the real part of Ex ... Hz, on a plane or a line."""
        from . import plots

        if mode is not None or not self.sources:
            return plots.field(self.fields(region, hz=hz, mode=mode), component, ax)
        return plots.field(self.fields(region, hz=self._frequency(hz, source), source=source), component, ax)

    def _frequency(self, hz: float | None, source: int | str) -> float:
        port = index_of(source, self.sources, "source")
        best = np.abs(self.s[:, port, port]).argmin() if port < len(self.ports) else len(self.hz) // 2
        return float(self.hz[best]) if hz is None else hz

    def __repr__(self) -> str:
        band = f", {self.hz[0]:g} to {self.hz[-1]:g} Hz" if self.hz.size else ""
        return f"<oth.Results: {len(self.hz)} frequencies{band}, sources {self.sources}>"
