"""Decks with known answers, at their default settings."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from suite import references
from suite.common import ROOT, Bench, Record, print_table
from suite.runs import SUMMARY, Run, for_chosen, run_deck

IMPEDANCE, RESONANCE, LOSS, INDUCTANCE, CROSS_SECTION, WIRE_IMPEDANCE = 0.01, 0.005, 0.05, 0.02, 0.02, 0.1
# Not relative, as the others are.
WAVE = 0.02
COPPER = 5.8e7


@dataclass
class Check:
    quantity: str
    value: complex
    reference: complex
    limit: float
    relative: bool = True

    def error(self) -> float:
        return abs(self.value - self.reference) / (abs(self.reference) if self.relative else 1)


class NoResults(Exception):
    pass


class Solver:
    """Keeps the runs of one case."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.runs: list[Run] = []

    def __call__(self, name: str, *overrides: str) -> Record:
        path = ROOT / "inputs" / (name if "/" in name else f"accuracy/{name}")
        self.runs.append(run_deck(self.bench, path.with_suffix(".yaml"), overrides))
        if not self.runs[-1].results:
            raise NoResults(self.runs[-1].message or "it ran out of time")
        return self.runs[-1].results


Case = Callable[[Solver], Iterator[Check]]


def point(results: Record, hz: float = 0) -> Record:
    return dict(min(results["frequencies"], key=lambda entry: abs(entry["hz"] - hz)))


def zin(entry: Record) -> complex:
    return complex(*entry["zin"][0])


def wave(entry: Record, out: int) -> float:
    return math.hypot(*entry["s"][out][0])


def first_solve(results: Record) -> Record:
    return dict(point(results)["solves"][0])


def crossings(results: Record, level: Callable[[Record], float]) -> list[float]:
    """In GHz, where the level changes its sign."""
    samples = [(entry["hz"] / 1e9, level(entry)) for entry in results["frequencies"]]
    found = [f + (g - f) * a / (a - b) for (f, a), (g, b) in pairwise(samples) if (a < 0) != (b < 0)]
    return found or [math.nan]


def line(name: str, ohms: float, solve: Solver, *overrides: str, decibels: float = 0) -> Iterator[Check]:
    entry = point(solve(name, *overrides))
    yield Check("impedance", entry["modes"][0]["impedance"][0], ohms, IMPEDANCE)
    if decibels:
        nepers = -entry["modes"][0]["index"][1] * 2 * math.pi * entry["hz"] / (1e6 * references.LIGHT_SPEED)
        yield Check("dB/m", 20 * math.log10(math.e) * nepers, decibels, LOSS)


def sheet_microstrip(solve: Solver) -> Iterator[Check]:
    return line("devices/microstrip_loss", 50, solve, "geometry[2].box.to=[len + 2, w/2, h]", decibels=5.96)


def stripline_loss(solve: Solver) -> Iterator[Check]:
    yield Check("Im index", point(solve("stripline_loss"))["modes"][0]["index"][1], -5.22e-4, LOSS)


def copper_sphere(solve: Solver) -> Iterator[Check]:
    absorbed = first_solve(solve("copper_sphere"))["cross_section"]["absorption"]
    yield Check("absorption", absorbed, references.metal_sphere_absorption(5, COPPER, 3), LOSS)


def copper_loop(solve: Solver) -> Iterator[Check]:
    radius, length, ghz = 0.2, 78, 0.3
    results = solve("copper_loop", f"geometry[0].wire.radius={radius}")
    power = first_solve(results)["power"]
    # The current rises from the port as on a shorted line.
    half_turn = math.pi * ghz / references.LIGHT_SPEED * length
    mean_square = (1 + math.sin(2 * half_turn) / (2 * half_turn)) / (2 * math.cos(half_turn) ** 2)
    ohms = references.surface_resistance(COPPER, ghz) * length / (2 * math.pi * radius) * mean_square
    yield Check("loss resistance", zin(point(results)).real * power["lost"] / power["accepted"], ohms, LOSS)


def one_iris(solve: Solver) -> Iterator[Check]:
    yield Check("|S21|", wave(point(solve("one_iris")), 1), 0.07, WAVE, relative=False)


def band_edges(results: Record, lowest: float, highest: float, limit: float) -> Iterator[Check]:
    edges = crossings(results, lambda entry: wave(entry, 1) ** 2 - 0.5)
    yield Check("lower edge", edges[0], lowest, limit)
    yield Check("upper edge", edges[-1], highest, limit)


def iris_5pole(solve: Solver) -> Iterator[Check]:
    results = solve("devices/iris_5pole")
    yield from band_edges(results, 9.885, 10.121, 0.001)
    ripple = max(wave(entry, 0) for entry in results["frequencies"] if 9.91e9 <= entry["hz"] <= 10.09e9)
    yield Check("largest |S11| in the band", ripple, 0, 10 ** (-15 / 20), relative=False)


def iris_filter(solve: Solver) -> Iterator[Check]:
    return band_edges(solve("./iris_filter"), 9.785, 10.22, RESONANCE)


def dipole(theta: float, phi: float, ghz: float, solve: Solver) -> Iterator[Check]:
    results = solve("tilted_dipole", f"parameters.t={theta}", f"parameters.p={phi}", "geometry[0].wire.radius=0.5")
    yield Check("resonance", crossings(results, lambda entry: zin(entry).imag)[0], ghz, RESONANCE)


def helix(solve: Solver) -> Iterator[Check]:
    yield Check("impedance", zin(point(solve("devices/helix", "geometry[0].wire.radius=0.5"), 2.9e9)), 161 - 21j, WIRE_IMPEDANCE)


def yagi(solve: Solver) -> Iterator[Check]:
    entry = point(solve("devices/yagi"), 400e6)
    yield Check("impedance", zin(entry), 18 + 7j, WIRE_IMPEDANCE)
    gain = max(sample["gain_dbi"] for sample in entry["solves"][0]["far_field"])
    yield Check("gain", 10 ** (gain / 10), 10**1.122, CROSS_SECTION)


def tilted_strip(solve: Solver) -> Iterator[Check]:
    def resonance(angle: float) -> float:
        return float(max(solve("tilted_strip", f"parameters.a={angle}")["frequencies"], key=lambda e: zin(e).real)["hz"] / 1e9)

    yield Check("resonance", resonance(45), resonance(0), RESONANCE)


def same_scattering(name: str, twin: str, solve: Solver) -> Iterator[Check]:
    found, expected = (first_solve(solve(deck))["cross_section"]["scattering"] for deck in (name, twin))
    yield Check("scattering", found, expected, CROSS_SECTION)


def net_polygon(solve: Solver) -> Iterator[Check]:
    yield Check("impedance", zin(point(solve("net_polygon"))), zin(point(solve("net_boxes"))), IMPEDANCE)


def periodic(name: str, quantity: str, expected: float, solve: Solver) -> Iterator[Check]:
    yield Check(quantity, first_solve(solve(name))[quantity], expected, WAVE, relative=False)


def chip_loop(name: str, solve: Solver) -> Iterator[Check]:
    impedance = zin(point(solve(name)))
    yield Check("nH", impedance.imag / (2 * math.pi * 0.1), 0.651, INDUCTANCE)
    yield Check("resistance", impedance.real, 1.76, LOSS)


def slanted_load(solve: Solver) -> Iterator[Check]:
    yield Check("resistance", zin(point(solve("slanted_load"))).real, 50, IMPEDANCE)


def thin_plate(solve: Solver) -> Iterator[Check]:
    flat = "geometry[0].prism.polygon=[[-10, -0.05], [10, -0.05], [10, 0.05], [-10, 0.05]]"
    turned, square = solve("thin_plate_30"), solve("thin_plate_30", flat, "plane_wave.from.phi=0")
    yield Check("cells", math.prod(turned["cells"]), math.prod(square["cells"]), 1)


def magnetic_cell(solve: Solver) -> Iterator[Check]:
    with_it, without = (first_solve(solve("one_magnetic_cell", f"materials.m.mu={mu}"))["iterations"] for mu in (1.001, 1))
    yield Check("iterations", with_it, without, 0.25)


CASES: dict[str, Case] = {
    "thick_trace": partial(line, "thick_trace", 50.3),
    "thick_pair": partial(line, "thick_pair", 107.7),
    "diff_pair": partial(line, "devices/diff_pair", 101),
    "microstrip_loss": partial(line, "devices/microstrip_loss", 50, decibels=5.96),
    "microstrip_loss, as a sheet": sheet_microstrip,
    "stripline_loss": stripline_loss,
    "coax_loss": partial(line, "coax_loss", 48.98, decibels=1.047),
    "copper_sphere": copper_sphere,
    "copper_loop": copper_loop,
    "one_iris": one_iris,
    "iris_5pole": iris_5pole,
    "iris_filter": iris_filter,
    "dipole, straight": partial(dipole, 0, 0, 2.476),
    "dipole, at 45 degrees": partial(dipole, 45, 0, 2.498),
    "dipole, diagonal": partial(dipole, 54.7356, 45, 2.508),
    "helix": helix,
    "yagi": yagi,
    "tilted_strip": tilted_strip,
    "neck_30": partial(same_scattering, "neck_30", "neck_0"),
    "two_pads_30": partial(same_scattering, "two_pads_30", "two_pads_0"),
    "net_polygon": net_polygon,
    "gold_bar_prism": partial(same_scattering, "gold_bar_prism", "gold_bar_box"),
    "periodic_discs": partial(periodic, "periodic_discs", "reflectance", 0.052),
    "silicon_pillar": partial(periodic, "silicon_pillar", "transmittance", 0.919),
    "chip_loop": partial(chip_loop, "devices/chip_loop"),
    "chip_loop_wide_band": partial(chip_loop, "chip_loop_wide_band"),
    "slanted_load": slanted_load,
    "thin_plate_30": thin_plate,
    "one_magnetic_cell": magnetic_cell,
}


def known_answers(bench: Bench) -> None:
    def check(case: Case) -> tuple[list[Check], Run]:
        """With the run that fared worst."""
        solve = Solver(bench)
        try:
            checks = list(case(solve))
        except NoResults as error:
            checks = [Check(str(error).splitlines()[-1][:150], math.nan, math.nan, 0)]
        return checks, max(solve.runs, key=lambda run: (run.status, run.seconds))

    rows = [(name, one, run) for name, (checks, run) in for_chosen(bench, CASES, check).items() for one in checks]
    holds = [one.error() <= one.limit and run.status == 0 for _, one, run in rows]
    bench.measurements["accuracy"] = [
        {"name": name, "quantity": one.quantity, "error": one.error(), "estimate": run.estimate()} for name, one, run in rows
    ]
    print_table(
        "Known answers",
        ["case", "quantity", "result", "reference", "error", "limit", *SUMMARY],
        (
            [
                name,
                one.quantity.replace("|", "\\|"),
                f"{one.value:.4g}",
                f"{one.reference:.4g}",
                f"{one.error():.2g}{'' if held else ' MISSED'}",
                f"{one.limit:.2g}",
                *run.summary(),
            ]
            for (name, one, run), held in zip(rows, holds)
        ),
    )
    bench.at_most("answers that miss their limit", holds.count(False), 0)
