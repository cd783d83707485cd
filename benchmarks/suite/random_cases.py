"""Seeded random lines and irises: the true error beside the estimate."""

import math
import random
from dataclasses import dataclass

import numpy as np

from suite.common import Bench, Record, print_table
from suite.references import LIGHT_SPEED, Array, Iris, Line, Rectangle, iris_waves, line_impedance
from suite.runs import SUMMARY, Run, for_chosen, run_deck

CASES_OF_A_KIND = 20
TARGET = 0.02
ALLOWED_SLIDE = 0.005
# A line's impedance is held to half the target, so its error counts twice in the estimate.
IMPEDANCE_WEIGHT = 2


@dataclass(frozen=True)
class Filter:
    width: float
    irises: tuple[Iris, ...]
    lowest: float
    highest: float


def random_line(rng: random.Random, number: int) -> Line:
    """A stripline, a microstrip or a coplanar line; in turn without and with thickness."""
    kind = number % 3
    height = rng.uniform(0.1, 1.6)
    half = height * math.exp(rng.uniform(math.log(0.2), math.log(1.5)))
    top = height + (rng.uniform(0.017, 0.07) if number % 2 else 0)
    lid = top + height * (rng.uniform(0.7, 1.5) if kind == 0 else rng.uniform(4, 8))
    side = half + height * rng.uniform(4, 7)
    slot = half + height * rng.uniform(0.2, 1)
    grounds = (Rectangle(-side, -slot, height, top), Rectangle(slot, side, height, top)) if kind == 2 else ()
    strip = Rectangle(-half, half, height, top)
    return Line(Rectangle(-side, side, 0, lid), strip, lid if kind == 0 else height, rng.uniform(2, 10), grounds)


def line_deck(line: Line) -> Record:
    box = line.box
    length = box.right * 2
    # Low enough for the static reference to hold.
    ghz = 0.02 * LIGHT_SPEED / math.sqrt(line.permittivity) / length
    metal = [
        {"material": "pec", "box": {"from": [0, part.left, part.bottom], "to": [length, part.right, part.top]}}
        for part in (line.strip, *line.grounds)
    ]
    return {
        "units": "mm",
        "frequency": f"{ghz} GHz",
        "boundary": {"y": "pec", "z": "pec"},
        "mesh": {"region": {"from": ["-inf", box.left, 0], "to": ["inf", box.right, box.top]}},
        "materials": {"substrate": {"eps": line.permittivity}},
        "geometry": [{"material": "substrate", "layer": {"z": [0, line.substrate_top]}}, *metal],
        "ports": [
            {"type": "wave", "from": [x, box.left, 0], "to": [x, box.right, box.top], "direction": direction}
            for x, direction in ((0, "+x"), (length, "-x"))
        ],
    }


def line_error(line: Line, results: Record) -> float:
    impedance = float(results["frequencies"][0]["modes"][0]["impedance"][0])
    return IMPEDANCE_WEIGHT * abs(impedance / line_impedance(line) - 1)


def random_filter(rng: random.Random, number: int) -> Filter:
    """One, two or three irises, of which every other set is off centre. The cavities resonate in the band."""
    width = rng.uniform(7, 40)
    cutoff = LIGHT_SPEED / (2 * width)
    middle = cutoff * rng.uniform(1.35, 1.7)
    half_wave = LIGHT_SPEED / (2 * math.sqrt(middle**2 - cutoff**2))
    irises: list[Iris] = []
    start = 0.0
    for _ in range(1 + number % 3):
        opening = rng.uniform(0.3, 0.6)
        left = (1 - opening) * (rng.uniform(0.2, 0.8) if number % 2 else 0.5)
        irises.append(Iris(start, width * rng.uniform(0.02, 0.12), width * left, width * (left + opening)))
        start += irises[-1].thickness + half_wave * rng.uniform(0.8, 0.88)
    return Filter(width, tuple(irises), 0.93 * middle, 1.07 * middle)


def filter_deck(guide: Filter) -> Record:
    width, height = guide.width, 0.45 * guide.width
    ends = ((-width, "+z"), (guide.irises[-1].start + guide.irises[-1].thickness + width, "-z"))
    return {
        "units": "mm",
        "frequency": {"from": f"{guide.lowest} GHz", "to": f"{guide.highest} GHz", "points": 101},
        "sweep": "adaptive",
        "boundary": {"x": "pec", "y": "pec"},
        "geometry": [
            {"material": "pec", "box": {"from": [left, 0, iris.start], "to": [right, height, iris.start + iris.thickness]}}
            for iris in guide.irises
            for left, right in ((0, iris.left), (iris.right, width))
        ],
        "ports": [{"type": "wave", "from": [0, 0, z], "to": [width, height, z], "direction": way} for z, way in ends],
    }


def slid_error(ghz: Array, found: Array, exact_ghz: Array, exact: Array) -> float:
    """The largest difference in any column, after the best slide of the whole band."""

    def error(slide: float) -> float:
        slid = np.transpose([np.interp(ghz * (1 + slide), exact_ghz, column) for column in exact.T])
        return float(abs(found - slid).max())

    return min(map(error, np.linspace(-ALLOWED_SLIDE, ALLOWED_SLIDE, 201)))


def first_column(results: Record) -> tuple[Array, Array]:
    """The frequencies, and |S11| and |S21| at each."""
    points = results["frequencies"]
    magnitudes = [[math.hypot(*row[0]) for row in point["s"]] for point in points]
    return np.array([point["hz"] / 1e9 for point in points]), np.array(magnitudes)


def filter_error(guide: Filter, results: Record) -> float:
    exact_ghz = np.linspace(guide.lowest * (1 - ALLOWED_SLIDE), guide.highest * (1 + ALLOWED_SLIDE), 301)
    exact = np.array([iris_waves(guide.width, guide.irises, ghz, 80) for ghz in exact_ghz])
    return slid_error(*first_column(results), exact_ghz, exact)


def cases(seed: int) -> dict[str, Line | Filter]:
    rng = random.Random(seed)
    lines: dict[str, Line | Filter] = {f"line {n + 1}": random_line(rng, n) for n in range(CASES_OF_A_KIND)}
    return lines | {f"iris {n + 1}": random_filter(rng, n) for n in range(CASES_OF_A_KIND)}


def estimates(bench: Bench) -> None:
    def solve(case: Line | Filter) -> tuple[Run, float]:
        run = run_deck(bench, line_deck(case) if isinstance(case, Line) else filter_deck(case))
        if not run.results:
            return run, math.nan
        return run, line_error(case, run.results) if isinstance(case, Line) else filter_error(case, run.results)

    outcomes = for_chosen(bench, cases(bench.seed), solve)
    bench.measurements["random"] = {name: {"error": error, "estimate": run.estimate()} for name, (run, error) in outcomes.items()}
    print_table(
        f"Random lines and irises, seed {bench.seed}",
        ["case", "true error", "over the estimate", *SUMMARY],
        ([name, f"{error:.2g}", f"{error / run.estimate():.2f}", *run.summary()] for name, (run, error) in outcomes.items()),
    )
    within = [error <= TARGET and run.status == 0 for run, error in outcomes.values()]
    underrated = [not error <= 2 * run.estimate() for run, error in outcomes.values()]
    bench.at_least("share of the cases within their limits", sum(within) / len(within), 0.95)
    bench.at_most("share whose error is over twice the estimate", sum(underrated) / len(underrated), 0.05)
