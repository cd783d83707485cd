"""Real devices: whole runs of the decks in inputs/devices, and the rates of the slab term on them."""

import json
import math
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from suite import scenes
from suite.common import ROOT, Bench, Record, print_table

DEVICES = ROOT / "inputs" / "devices"
TARGET_SECONDS = {"inset_patch": 1.5, "fss_cross": 2, "mmi": 2, "coupled_filter": 3, "ring": 3, "gc_3d": 5, "stub_short": 2}
MEAN_SECONDS = 2
# For all but the metalens.
MOST_SECONDS = 15
MOST_GB = 40
SLAB_DEVICES = ["array_4x4", "flex_cpw", "gcpw", "inset_patch", "mifa", "mmi", "nfc_coil", "ring", "via_4layer"]
MOST_SLAB_ITERATIONS = 60
# A run is stopped after this, and counts as not converged.
LIMIT_SECONDS = 300
REPEATED_BELOW_SECONDS = 3


def whole_run(bench: Bench, deck: Path) -> Record:
    with tempfile.TemporaryDirectory() as folder:
        command = ["timeout", str(LIMIT_SECONDS), str(bench.build / "oth_cuda"), "-gpu", "-dir", folder, str(deck)]
        start = time.perf_counter()
        status = subprocess.run(command, capture_output=True).returncode
        seconds = time.perf_counter() - start
        results = json.loads((Path(folder) / "results.json").read_text())
    solves = [solve for frequency in results["frequencies"] for solve in frequency.get("solves", [])]
    return {
        "name": deck.stem,
        "device": results["device"],
        "cells": math.prod(results["cells"]),
        "points": len(results["frequencies"]),
        "solves": len(solves),
        "preconditioner": solves[-1]["preconditioner"] if solves else "",
        "iterations": [solve["iterations"] for solve in solves],
        "bytes": results["memory_bytes"],
        "seconds": seconds,
        "converged": status == 0,
    }


def median_run(bench: Bench, deck: Path) -> Record:
    runs = [whole_run(bench, deck)]
    if runs[0]["seconds"] < REPEATED_BELOW_SECONDS:
        runs += [whole_run(bench, deck) for _ in range(2)]
    return sorted(runs, key=lambda run: float(run["seconds"]))[len(runs) // 2]


def row(run: Record) -> list[str]:
    counts = run["iterations"]
    return [
        run["name"],
        f"{run['cells'] / 1e6:.2g}",
        run["points"],
        run["solves"],
        run["preconditioner"],
        f"{min(counts)} to {max(counts)}" if len(set(counts)) > 1 else str(counts[0]) if counts else "",
        f"{run['bytes'] / 1e9:.1f}",
        f"{run['seconds']:.2f}" if run["converged"] else "fails",
    ]


def whole_runs(bench: Bench) -> None:
    decks = bench.decks or sorted(DEVICES.glob("*.yaml"))
    runs = [median_run(bench, deck) for deck in decks]
    bench.measurements["devices"] = runs
    print_table(
        f"Devices from start to exit on {runs[0]['device']}",
        ["device", "million cells", "points", "solves", "preconditioner", "iterations", "GB", "seconds"],
        map(row, runs),
    )
    for run in runs:
        if run["name"] in TARGET_SECONDS:
            bench.at_most(f"seconds for {run['name']}", scenes.seconds(run), TARGET_SECONDS[run["name"]])
    if not bench.decks:
        bench.at_most("geometric mean of the seconds", statistics.geometric_mean(run["seconds"] for run in runs), MEAN_SECONDS)
        bench.at_most("most seconds", max(run["seconds"] for run in runs if run["name"] != "metalens"), MOST_SECONDS)
    bench.at_most("most GB", max(run["bytes"] for run in runs) / 1e9, MOST_GB)
    bench.at_most("devices that do not converge", sum(not run["converged"] for run in runs), 0)


def slab(bench: Bench) -> None:
    """At the lowest frequency, where the factors need the most precision, and at the highest."""
    decks = bench.decks or [DEVICES / "mifa.yaml"]
    jobs = [{"name": deck.stem, "deck": str(deck), "end": end, "runs": ["rates"]} for deck in decks for end in ("lowest", "highest")]
    results = scenes.run(bench, "slab", jobs)
    rates = [r["rates"] for r in results]
    factoring = [r["unsymmetric_flops"] / r["factor_seconds"] / 1e12 for r in rates]
    applying = [2 * r["factor_bytes"] / r["apply_seconds"] / r["copy_bytes_per_second"] for r in rates]
    print_table(
        f"The slab term on {results[0]['device']}",
        ["device", "frequency", "slab", "GB", "factoring, s", "TFLOP/s", "as if unsymmetric", "applying, ms", "of copy bandwidth"],
        (
            [
                result["name"],
                result["end"],
                scenes.grid(r),
                f"{r['factor_bytes'] / 1e9:.1f}",
                f"{r['factor_seconds']:.3f}",
                f"{r['flops'] / r['factor_seconds'] / 1e12:.0f}",
                f"{rate:.0f}",
                f"{1e3 * r['apply_seconds']:.1f}",
                f"{share:.0%}",
            ]
            for result, r, rate, share in zip(results, rates, factoring, applying)
        ),
    )
    bench.at_least("TFLOP/s of factoring, as if unsymmetric", min(factoring), 20)
    bench.at_least("share of the copy bandwidth in applying", min(applying), 0.6)


def fresh_iterations(bench: Bench) -> None:
    decks = bench.decks or [DEVICES / f"{name}.yaml" for name in SLAB_DEVICES]
    jobs = [{"name": deck.stem, "deck": str(deck), "end": "highest", "runs": ["auto"], "once": True} for deck in decks]
    results = scenes.run(bench, "fresh", jobs)
    print_table(
        f"One solve with fresh factors, at the highest frequency, on {results[0]['device']}",
        ["device", "iterations", "seconds"],
        ([r["name"], *scenes.summary(r["auto"])] for r in results),
    )
    counts = (r["auto"]["iterations"] if r["auto"]["converged"] else math.inf for r in results)
    bench.at_most("most iterations", max(counts), MOST_SLAB_ITERATIONS)
