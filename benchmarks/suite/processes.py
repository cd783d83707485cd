"""Runs of the program itself, from start to exit. Two are set beside OpenFDTD's CUDA solver."""

import json
import shutil
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from suite.common import DECKS, ROOT, Bench, Record, print_table, set_flags

# The same two models as the YAML decks. OpenFDTD's default boundary is Mur.
OFD_MODELS = {
    "metal_cube": (0.15, ["geometry = 1 1 -0.0495 0.0495 -0.0495 0.0495 -0.0495 0.0495", "planewave = 180 0 1"]),
    "monopole_on_board": (
        0.1,
        [
            "material = 1 2 0 1 0",
            "geometry = 2 1 -0.08 0.08 -0.08 0.08 -0.05 0",
            "geometry = 1 1 -0.05 0.05 -0.05 0.05 0 0",
            "geometry = 1 1 0 0 0 0 0 0.05",
            "feed = Z 0 0 0.0005 1 0 50",
        ],
    ),
}
TARGETS = {"metal_cube": 2, "monopole_on_board": 1.5}


def ofd_deck(name: str, band: str = "20e9 20e9 0", fields: str = "20e9 20e9 0", steps: str = "60000 100") -> str:
    half, model = OFD_MODELS[name]
    mesh = [f"{axis}mesh = {-half} 200 {half}" for axis in "xyz"]
    frequencies = [f"frequency1 = {band}", f"frequency2 = {fields}"]
    return "\n".join(["OpenFDTD 4 2", f"title = {name}", *mesh, *model, *frequencies, f"solver = {steps} 1e-3", "end\n"])


def wall_seconds(command: Sequence[str | Path], deck_text: str = "") -> float:
    """The median of three runs, each in an empty folder."""
    times = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as folder:
            (Path(folder) / "model.ofd").write_text(deck_text)
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
            times.append(time.perf_counter() - start)
    return median(times)


def whole_process(bench: Bench) -> None:
    ours = {
        name: wall_seconds([bench.build / "oth_cuda", "-gpu", "-dir", "results", DECKS / f"{name}.yaml"])
        for name in OFD_MODELS
    }
    theirs = {name: wall_seconds([bench.ofd_cuda, "model.ofd"], ofd_deck(name)) for name in OFD_MODELS if bench.ofd_cuda}
    bench.measurements["process"] = {"oth_cuda": ours, "ofd_cuda": theirs}
    print_table(
        "Whole process at 200^3 cells, in seconds",
        ["scene", "oth_cuda", "OpenFDTD"],
        ([name, f"{ours[name]:.2f}", f"{theirs[name]:.2f}" if theirs else "not given"] for name in ours),
    )
    for name in theirs:
        bench.at_least(f"speed relative to OpenFDTD on {name}", theirs[name] / ours[name], TARGETS[name])


def whole_band(bench: Bench) -> None:
    """Both programs read the same deck."""
    deck = ofd_deck("monopole_on_board", "1e9 6e9 100", "6e9 6e9 0", "20000 200")
    ours = wall_seconds([bench.build / "oth_cuda", "-gpu", "-set", "sweep=adaptive", "model.ofd"], deck)
    theirs = wall_seconds([bench.ofd_cuda, "model.ofd"], deck) if bench.ofd_cuda else None
    bench.measurements["band"] = {"oth_cuda": ours, "ofd_cuda": theirs}
    print_table(
        "A band of 101 points at 200^3 cells, in seconds",
        ["oth_cuda", "OpenFDTD"],
        [[f"{ours:.2f}", f"{theirs:.2f}" if theirs else "not given"]],
    )
    if theirs:
        bench.at_least("speed relative to OpenFDTD", theirs / ours, 3)


def results_of(bench: Bench, deck: Path, overrides: Sequence[str] = ()) -> tuple[float, Record]:
    with tempfile.TemporaryDirectory() as folder:
        seconds = wall_seconds([bench.build / "oth_cuda", "-gpu", "-dir", folder, *set_flags(overrides), deck])
        return seconds, json.loads((Path(folder) / "results.json").read_text())


def pattern_and_sweep(bench: Bench) -> None:
    directions = "{theta: {from: 0, to: 180, points: 181}, phi: {from: 0, to: 360, points: 361}}"
    _, board = results_of(bench, DECKS / "monopole_on_board.yaml", [f"outputs.far_field={directions}"])
    seconds, patch = results_of(bench, ROOT / "inputs" / "patch.yaml")
    solved = sum(not frequency.get("interpolated") for frequency in patch["frequencies"])
    analysis = board["seconds"]["phases"]["analyse"]
    bench.measurements["design"] = {"pattern_seconds": analysis, "sweep_seconds": seconds, "sweep_solves": solved}
    print(f"\n### Patterns and sweeps on {board['device']}\n")
    bench.at_most("seconds for a 181 x 361 pattern at 200^3 cells", analysis, 0.5)
    bench.at_most(f"solves for the patch's {len(patch['frequencies'])} frequencies", solved, 20)
    bench.at_most("seconds for that whole process", seconds, 10)


def batch(bench: Bench) -> None:
    with tempfile.TemporaryDirectory() as folder:
        decks = [shutil.copy(ROOT / "inputs" / "dipole.yaml", f"{folder}/dipole_{i}.yaml") for i in range(100)]
        seconds = wall_seconds([bench.build / "oth_cuda", "-gpu", "-set", "frequency=2.5 GHz", *decks])
    bench.measurements["batch"] = seconds
    print("\n### A batch\n")
    bench.at_most("seconds for 100 dipoles at one frequency, with their reports", seconds, 10)
