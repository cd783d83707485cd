"""The forecast of -check against measured peaks, and a model past 32-bit indices."""

import math
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from suite.common import DECKS, Bench, Record, print_table, set_flags
from suite.devices import DEVICES

MODELS = {"head": 6, "glass_sphere": 6, "monopole_on_box": 6, "patch": 3}
UNITS = {"kB": 1e3, "MB": 1e6, "GB": 1e9}


def forecast(bench: Bench, arguments: list[str], line: str) -> list[float]:
    report = subprocess.check_output([str(bench.build / "oth_cuda"), "-check", *arguments], text=True)
    (text,) = re.findall(f"Expected peak {line} = (.*)", report)
    return [float(number) * UNITS[unit] for number, unit in re.findall(r"([\d.]+) (\wB)", text)]


@contextmanager
def card_memory() -> Iterator[list[float]]:
    """Afterwards the list holds the bytes in use on the first card, at intervals of a millisecond."""
    query = ["--id=0", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "--loop-ms=1"]
    samples: list[float] = []
    with subprocess.Popen(["nvidia-smi", *query], stdout=subprocess.PIPE, text=True) as monitor:
        assert monitor.stdout
        idle = float(monitor.stdout.readline())
        try:
            yield samples
        finally:
            monitor.terminate()
        samples += [(float(line) - idle) * 2**20 for line in monitor.stdout if line.endswith("\n")]


def only_rank(results: Record) -> Record:
    ((rank,),) = results["groups"]
    return dict(rank)


def compare(bench: Bench, title: str, peaks: dict[str, tuple[float, float]]) -> None:
    bench.measurements[title] = peaks
    print_table(
        title,
        ["model", "forecast, GB", "measured, GB", "error"],
        ([name, f"{told / 1e9:.3f}", f"{held / 1e9:.3f}", f"{told / held - 1:+.1%}"] for name, (told, held) in peaks.items()),
    )
    bench.at_most("worst error of the forecast", max(abs(told / held - 1) for told, held in peaks.values()), 0.1)


def scene(name: str, scale: float) -> list[str]:
    return [*set_flags([f"parameters.scale={scale}"]), str(DECKS / f"{name}.yaml")]


def on_gpu(bench: Bench) -> None:
    card, host = {}, {}
    models = {name: scene(name, scale) for name, scale in MODELS.items()}
    for name, arguments in (models | {name: [str(DEVICES / f"{name}.yaml")] for name in ("ring", "mifa")}).items():
        told_card, told_host = forecast(bench, arguments, "with a GPU")
        with card_memory() as samples:
            results = bench.solve(["-gpu", *arguments])
        card[name] = (told_card, max(samples))
        host[name] = (told_host, only_rank(results)["host_bytes"])
    compare(bench, "Peak memory on the GPU", card)
    compare(bench, "Peak memory on its host", host)


def on_cpu(bench: Bench) -> None:
    peaks = {}
    for name in MODELS:
        (told,) = forecast(bench, scene(name, 3), "on the CPU")
        peaks[name] = (told, only_rank(bench.solve(["-cpu", *scene(name, 3)]))["host_bytes"])
    compare(bench, "Peak memory on the CPU", peaks)


def past_32_bits(bench: Bench) -> None:
    results = bench.solve(["-gpu", str(DECKS / "point_current.yaml")])
    (frequency,) = results["frequencies"]
    (solve,) = frequency["solves"]
    edges = 3 * math.prod(results["cells"])
    bench.measurements["indices"] = results
    print_table(
        f"A point current on {results['device']}",
        ["cells", "residual", "solve, seconds", "run, seconds", "device GB"],
        [
            [
                " x ".join(map(str, results["cells"])),
                f"{solve['residual']:.1e}",
                f"{solve['seconds']:.2f}",
                f"{results['seconds']['total']:.1f}",
                f"{results['memory_bytes'] / 1e9:.1f}",
            ]
        ],
    )
    bench.at_least("unknowns over 2^31", edges / 2**31, 1)
    # Hertz's dipole, with the deck's moment of sqrt(3) A m.
    wavenumber = 2 * math.pi * frequency["hz"] / 299792458
    power = 376.730313 * wavenumber**2 * 3 / (12 * math.pi)
    bench.at_most("error of the radiated power", abs(solve["power"]["radiated"] / power - 1), 0.01)
    low, high = ([complex(*part) for part in probe["e"]] for probe in solve["probes"])
    difference = max(abs(a - b) for a, b in zip(low, high, strict=True)) / max(map(abs, low))
    bench.at_most("difference between the fields in opposite corners", difference, 1e-6)
