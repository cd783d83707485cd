"""Single kernels beside cuBLAS, cuSPARSE and Eigen."""

import json
from collections.abc import Sequence

from suite.common import DECKS, Bench, Record, print_table

ROUTINES = ["Zcopy", "Zaxpy", "Zaxbycz", "Zdotu", "Zdotc", "norm"]


def measure(bench: Bench, device: str, arguments: Sequence[str]) -> tuple[str, dict[str, Record]]:
    """The device's name, and each benchmark's median of three."""
    flags = ["--benchmark_format=json", "--benchmark_repetitions=3", "--benchmark_report_aggregates_only"]
    report = json.loads(bench.run("kernel_benchmark", device, [*arguments, *flags]))
    medians = {
        entry["name"].split("/iterations")[0]: entry
        for entry in report["benchmarks"]
        if entry["aggregate_name"] == "median"
    }
    bench.measurements[f"kernels_{device}"] = medians
    return report["context"]["device"], medians


def on_gpu(bench: Bench) -> None:
    # The rival's matrix has no weights for the faces at corrected rims.
    device, results = measure(bench, "gpu", [str(DECKS / "metal_cube.yaml"), "rules=openfdtd"])
    time = {name: entry["real_time"] for name, entry in results.items()}
    share = {name: results[f"{name}/ours"]["bytes"] / results["copy"]["bytes"] for name in ROUTINES}
    lead = {name: time[f"{name}/cuBLAS"] / time[f"{name}/ours"] for name in ROUTINES}
    print_table(
        f"BLAS at 200^3 cells on {device}; a copy moves {results['copy']['bytes'] / 1e12:.2f} TB/s",
        ["routine", "ours, us", "cuBLAS, us", "of copy bandwidth"],
        ([n, f"{time[f'{n}/ours']:.0f}", f"{time[f'{n}/cuBLAS']:.0f}", f"{share[n]:.0%}"] for n in ROUTINES),
    )
    one_pass = time["copy"] / 2
    bench.at_least("lowest share of the copy bandwidth", min(share.values()), 0.85)
    bench.at_least("lowest speed relative to cuBLAS", min(lead.values()), 1)
    bench.at_most("passes of the -nomatrix product", time["product/nomatrix"] / one_pass, 3)
    bench.at_least("-matrix product against cuSPARSE", time["product/cuSPARSE"] / time["product/matrix"], 1.2)
    bench.at_most("passes of a COCG iteration", time["COCG/ours"] / one_pass, 11)
    shapes = [name.split("/")[1] for name in results if name.startswith("Zgemm") and name.endswith("ours")]
    print_table(
        "Zgemm at the transforms' shapes, in TFLOP/s",
        ["shape", "ours", "cuBLAS"],
        ([s, *(f"{results[f'Zgemm/{s}/{e}']['flops'] / 1e12:.1f}" for e in ["ours", "cuBLAS"])] for s in shapes),
    )


def on_cpu(bench: Bench) -> None:
    device, results = measure(bench, "cpu", [str(DECKS / "glass_sphere.yaml"), "--benchmark_filter=COCG"])
    ours, eigen = (results[f"COCG/{name}"]["real_time"] / 1e3 for name in ["ours", "Eigen"])
    print_table(f"A COCG iteration at 112^3 cells on {device}", ["ours, ms", "Eigen, ms"], [[f"{ours:.1f}", f"{eigen:.1f}"]])
    bench.at_least("speed relative to Eigen", eigen / ours, 3)
