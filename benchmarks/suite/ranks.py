"""One solve in slabs on the CPU: each rank's memory, and what it sends."""

from suite.common import Bench, Record, print_table
from suite.memory import scene

# The scales that give 160^3 cells with the PML.
MODELS = {"glass_sphere": 4.5, "monopole_on_box": 3.6}


def fullest(results: Record, key: str) -> float:
    return float(max(rank[key] for rank in results["groups"][0]))


def iterations(results: Record) -> int:
    return int(results["frequencies"][0]["solves"][0]["iterations"])


def memory(bench: Bench) -> None:
    for name, scale in MODELS.items():
        runs = {count: bench.solve(["-cpu", *scene(name, scale)], slabs=count) for count in (1, 2, 3, 4)}
        bench.measurements[f"ranks of {name}"] = {count: run["groups"] for count, run in runs.items()}
        shares = {count: fullest(run, "host_bytes") / fullest(runs[1], "host_bytes") for count, run in runs.items()}
        print_table(
            f"{name}, at 160^3 cells",
            ["ranks", "iterations", "peak of the fullest process, MB", "share"],
            ([n, iterations(run), f"{fullest(run, 'host_bytes') / 1e6:.0f}", f"{shares[n]:.1%}"] for n, run in runs.items()),
        )
        bench.at_most("memory of one rank of four, as a share of one alone", shares[4], 0.35)
        change = max(abs(iterations(run) / iterations(runs[1]) - 1) for run in runs.values())
        bench.at_most("change in the iterations", change, 0.1)


def sent_in_an_iteration(bench: Bench, arguments: list[str], slabs: int) -> list[float]:
    """By the busiest rank. The difference of two solves leaves out the set-up."""
    counts = (4, 8)
    few, more = (
        bench.solve(["-cpu", "-set", f"solver.max_iterations={count}", *arguments], slabs, status=2)["groups"][0]
        for count in counts
    )
    return [
        max(b["solver_traffic"][key] - a["solver_traffic"][key] for a, b in zip(few, more, strict=True))
        / (counts[1] - counts[0])
        for key in ("bytes", "exchanges", "collectives")
    ]


def traffic(bench: Bench) -> None:
    rows = []
    cases = [("monopole_on_box", "reduced"), *(("glass_sphere", kind) for kind in ("reduced", "layered", "none"))]
    for name, kind in cases:
        for slabs in (4, 8):
            arguments = ["-set", f"solver.preconditioner={kind}", *scene(name, MODELS[name])]
            sent, exchanges, collectives = sent_in_an_iteration(bench, arguments, slabs)
            rows.append([name, kind, slabs, f"{sent / 1e6:.2f}", f"{exchanges:g}", f"{collectives:g}"])
    bench.measurements["traffic"] = rows
    print_table("Sent in an iteration", ["model", "preconditioner", "ranks", "MB", "exchanges", "collectives"], rows)


def on_cpu(bench: Bench) -> None:
    memory(bench)
    traffic(bench)
