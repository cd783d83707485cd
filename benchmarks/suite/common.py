"""Running the benchmark programs, and printing their results against the targets."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
DECKS = ROOT / "inputs" / "benchmarks"

Record = dict[str, Any]


@dataclass
class Bench:
    build: Path
    ofd_cuda: Path | None = None
    decks: list[Path] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    only: str = ""
    seed: int = 1
    measurements: Record = field(default_factory=dict)
    missed: list[str] = field(default_factory=list)

    def run(self, program: str, device: str, arguments: Sequence[str] = (), text: str = "") -> str:
        """The CPU targets are set for two threads."""
        threads = {"OMP_NUM_THREADS": "2"} if device == "cpu" else {}
        command = [str(self.build / program), device, *arguments]
        return subprocess.run(
            command, input=text, stdout=subprocess.PIPE, text=True, check=True, env=os.environ | threads
        ).stdout

    def solve(self, arguments: Sequence[str], slabs: int | None = None, status: int = 0) -> Record:
        """The results.json of one run of the program or, in so many slabs, of oth_cuda_mpi."""
        command = [str(self.build / "oth_cuda")]
        if slabs:
            command = ["mpiexec", "-n", str(slabs), str(self.build / "oth_cuda_mpi"), "-slabs", str(slabs), "-n", "1"]
        with tempfile.TemporaryDirectory() as folder:
            ended = subprocess.run([*command, "-dir", folder, *arguments], capture_output=True, text=True)
            if ended.returncode != status:
                raise RuntimeError(f"{ended.args} ended with status {ended.returncode}: {ended.stderr}")
            return dict(json.loads((Path(folder) / "results.json").read_text()))

    def at_least(self, what: str, value: float, target: float) -> None:
        self._judge(f"{what}: {value:.3g} (target: at least {target:g})", value >= target)

    def at_most(self, what: str, value: float, target: float) -> None:
        self._judge(f"{what}: {value:.3g} (target: at most {target:g})", value <= target)

    def _judge(self, line: str, met: bool) -> None:
        print(f"- {line}{'' if met else ' MISSED'}", flush=True)
        if not met:
            self.missed.append(line)


def set_flags(overrides: Iterable[str]) -> list[str]:
    return [word for override in overrides for word in ("-set", override)]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(str(cell) for cell in row) + " |")
    print(flush=True)
