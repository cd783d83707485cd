"""Whole solves of the decks in inputs/benchmarks."""

import json
import math
from collections.abc import Sequence
from statistics import geometric_mean

from suite.common import DECKS, Bench, Record, print_table

# Iterations of an independent NumPy model of the reduced solve, on the small and the large grid. They were
# counted on these decks' geometry: the metal sphere has the edges with both ends inside it, and the pillars
# are lit by a uniform square sheet.
MODEL_ITERATIONS = {
    "dipole": (1, 1),
    "monopole_on_box": (29, 46),
    "horn": (199, 294),
    "patch": (175, 290),
    "coil": (50, 51),
    "head": (120, 115),
    "metal_sphere": (22, 24),
    "glass_sphere": (19, 19),
    "ceramic_sphere": (71, 66),
    "gold_sphere": (23, 21),
    "waveguide": (88, 90),
    "pillars": (149, 1213),
}
# These exist at 200^3 cells only.
PUBLISHED = {"metal_cube": 43, "monopole_on_board": 616}
FIXED_CHOICES = ["reduced", "layered", "none"]


def job(name: str, runs: Sequence[str], scale: float | None = None) -> Record:
    if name == "pillars" and scale is not None:
        return job("pillars_large", runs) | {"name": name}
    overrides = [] if scale is None else [f"parameters.scale={scale}"]
    return {"name": name, "deck": str(DECKS / f"{name}.yaml"), "set": overrides, "runs": runs}


def run(bench: Bench, part: str, jobs: Sequence[Record], device: str = "gpu") -> list[Record]:
    output = bench.run("scene_benchmark", device, text="".join(json.dumps(each) + "\n" for each in jobs))
    results: list[Record] = [json.loads(line) for line in output.splitlines()]
    bench.measurements[part] = results
    return results


def seconds(solve: Record) -> float:
    return float(solve["seconds"]) if solve["converged"] else math.inf


def speedup(result: Record, run_name: str = "auto") -> float:
    return float(result["textbook"]["seconds"]) / seconds(result[run_name])


def grid(result: Record) -> str:
    return " x ".join(str(cells) for cells in result["cells"])


def summary(solve: Record) -> list[str]:
    count = solve["products"] if "products" in solve else solve["iterations"]
    return [str(count) if solve["converged"] else "fails", f"{solve['seconds']:.3g}"]


def judge_iterations(bench: Bench, results: Sequence[Record], model: dict[str, int]) -> None:
    shares = (
        r["auto"]["iterations"] / (1.5 * model[r["name"]] + 10) if r["auto"]["converged"] else math.inf
        for r in results
    )
    bench.at_most("most iterations, as a share of 1.5 times the model's plus 10", max(shares), 1)


def plain(bench: Bench) -> None:
    runs = ["none", "textbook"]
    results = run(bench, "plain", [job("metal_cube", runs), job("glass_sphere", runs, 5.75)])
    print_table(
        f"Plain COCG against the baseline on {results[0]['device']}",
        ["scene", "grid", "baseline products", "seconds", "COCG iterations", "seconds"],
        ([r["name"], grid(r), *summary(r["textbook"]), *summary(r["none"])] for r in results),
    )
    for r in results:
        bench.at_least(f"speed-up on {r['name']}", speedup(r, "none"), 2.8)
    bench.at_most("device bytes a cell", max(r["none"]["peak_bytes"] / math.prod(r["cells"]) for r in results), 256)


def small(bench: Bench) -> None:
    jobs = [job(name, ["auto", *FIXED_CHOICES, "textbook"]) | {"give_up_after": 2} for name in MODEL_ITERATIONS]
    results = run(bench, "small", jobs)
    print_table(
        f"Small scenes on {results[0]['device']}",
        ["scene", "grid", "baseline products", "seconds", "iterations", "seconds", "speed-up"],
        ([r["name"], grid(r), *summary(r["textbook"]), *summary(r["auto"]), f"{speedup(r):.0f}"] for r in results),
    )
    judge_iterations(bench, results, {name: counts[0] for name, counts in MODEL_ITERATIONS.items()})
    bench.at_least("least speed-up", min(speedup(r) for r in results), 10)
    bench.at_least("geometric mean of the speed-ups", geometric_mean(speedup(r) or 1e-9 for r in results), 50)
    ratios = (seconds(r["auto"]) / min(seconds(r[choice]) for choice in FIXED_CHOICES) for r in results)
    bench.at_most("worst time of auto over the best fixed choice", max(ratios), 1.5)


def special(bench: Bench) -> None:
    names = ["graded_filter", "magnetic_sphere", "coated_sphere", "loaded_cavity"]
    results = run(bench, "special", [job(name, ["auto"]) for name in names])
    print_table(
        f"A graded mesh, magnetic bodies and a cavity on {results[0]['device']}",
        ["scene", "grid", "iterations", "seconds"],
        ([r["name"], grid(r), *summary(r["auto"])] for r in results),
    )
    for result, most in ((results[0], 49), (results[-1], 300)):
        solve = result["auto"]
        bench.at_most(f"iterations on {result['name']}", solve["iterations"] if solve["converged"] else math.inf, most)


def transform_rate(results: Sequence[Record]) -> float:
    products = [r["profile"]["Zgemm"] for r in results]
    return float(sum(p["flops"] for p in products) / sum(p["seconds"] for p in products) / 1e12)


def large(bench: Bench) -> None:
    runs = ["auto", "profile"]
    results = run(bench, "large", [job(name, runs, 6) for name in MODEL_ITERATIONS] + [job(name, runs) for name in PUBLISHED])
    print_table(
        f"Large scenes on {results[0]['device']}",
        ["scene", "grid", "iterations", "seconds", "transforms, TFLOP/s"],
        ([r["name"], grid(r), *summary(r["auto"]), f"{transform_rate([r]):.0f}"] for r in results),
    )
    judge_iterations(bench, results, {name: counts[1] for name, counts in MODEL_ITERATIONS.items()} | PUBLISHED)
    bench.at_most("geometric mean of the seconds", geometric_mean(seconds(r["auto"]) for r in results), 0.5)
    bench.at_most("most seconds", max(seconds(r["auto"]) for r in results), 4)
    bench.at_least("TFLOP/s of all the transforms", transform_rate(results), 40)


def huge(bench: Bench) -> None:
    (result,) = run(bench, "huge", [job("monopole_on_box", ["auto"], 15.6)])
    print_table(
        f"The monopole on a box on {result['device']}",
        ["grid", "iterations", "seconds", "device GB"],
        [[grid(result), *summary(result["auto"]), f"{result['auto']['peak_bytes'] / 1e9:.1f}"]],
    )
    bench.at_most("seconds", seconds(result["auto"]), 15)
    bench.at_most("device GB", result["auto"]["peak_bytes"] / 1e9, 80)


def on_cpu(bench: Bench) -> None:
    results = run(bench, "cpu", [job(name, ["auto", "none"]) for name in ["monopole_on_box", "glass_sphere"]], "cpu")
    print_table(
        f"Small scenes on {results[0]['device']}",
        ["scene", "plain COCG iterations", "seconds", "iterations", "seconds"],
        ([r["name"], *summary(r["none"]), *summary(r["auto"])] for r in results),
    )
    for r in results:
        bench.at_least(f"speed-up on {r['name']}", r["none"]["seconds"] / seconds(r["auto"]), 10)
