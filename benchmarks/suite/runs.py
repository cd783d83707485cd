"""Runs of oth_cuda whose results matter and whose times do not, so several go at once."""

import json
import math
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from suite.common import Bench, Record, set_flags

LIMIT_SECONDS = 600
CORES_PER_RUN = 4

Case = TypeVar("Case")
Outcome = TypeVar("Outcome")


@dataclass
class Run:
    status: int
    seconds: float
    message: str
    # Empty unless the sweep ended.
    results: Record

    def estimate(self) -> float:
        value = self.results.get("accuracy", {}).get("estimate")
        return math.nan if value is None else float(value)

    def summary(self) -> list[str]:
        """The columns of SUMMARY."""
        passes = self.results.get("accuracy", {}).get("passes", "")
        cells = f"{math.prod(self.results['cells']) / 1e3:.3g}" if self.results else ""
        return [f"{self.estimate():.2g}", str(passes), cells, str(self.status), f"{self.seconds:.1f}"]


SUMMARY = ["estimate", "passes", "thousand cells", "status", "seconds"]


def run_deck(bench: Bench, deck: Path | Record, overrides: Sequence[str] = ()) -> Run:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if not isinstance(deck, Path):
            (folder / "deck.json").write_text(json.dumps(deck))
            deck = folder / "deck.json"
        command = ["timeout", "-k", "5", str(LIMIT_SECONDS), str(bench.build / "oth_cuda"), "-quiet", "-dir", str(folder / "out")]
        command += ["-n", str(min(CORES_PER_RUN, os.cpu_count() or 1)), *bench.flags, *set_flags(overrides), str(deck)]
        start = time.perf_counter()
        ended = subprocess.run(command, capture_output=True, text=True)
        seconds = time.perf_counter() - start
        path = folder / "out" / "results.json"
        results = json.loads(path.read_text()) if path.exists() else {}
    return Run(ended.returncode, seconds, ended.stderr.strip(), results if results.get("complete") else {})


def for_chosen(bench: Bench, cases: Mapping[str, Case], work: Callable[[Case], Outcome]) -> dict[str, Outcome]:
    names = [name for name in cases if re.search(bench.only, name)]
    with ThreadPoolExecutor(max(1, len(os.sched_getaffinity(0)) // CORES_PER_RUN)) as pool:
        return dict(zip(names, pool.map(work, (cases[name] for name in names))))
