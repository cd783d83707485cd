"""The compiled library. Its calls release the GIL, and all but `set_stop` come from one thread: see `_worker`."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

version: str
built_with_cuda: bool

def gpu_count() -> int: ...
def keep_within_cpu_quota() -> None: ...
def set_stop(stop: bool, /) -> None: ...
def run_deck(
    text: bytes,
    arguments: Sequence[str],
    say: Callable[[str], None],
    count: Callable[[int, int, int, float], None],
    /,
) -> tuple[int, str]: ...
def meshed_model(text: bytes, path: str, overrides: Sequence[str], /) -> dict[str, Any]: ...

class SEntry:
    def __init__(self, out: int, source: int, /) -> None: ...

class OrderAmplitude:
    def __init__(self, m: int, n: int, reflected: bool, phi: bool, as_power_wave: bool, /) -> None: ...

class ProbeValue:
    def __init__(self, at: Sequence[float], quantity: int, source: int, /) -> None: ...

_Output = SEntry | OrderAmplitude | ProbeValue

class Design:
    def __init__(
        self,
        text: bytes,
        path: str,
        overrides: Sequence[str],
        corners: Sequence[Sequence[float]],
        count: Sequence[int],
        gpu: int | None,
        eps_max: float | None,
        reciprocity: bool | None,
        /,
    ) -> None: ...
    def facts(self) -> dict[str, Any]: ...
    def counts(self) -> tuple[int, int]: ...
    def meshed_deck(self) -> str: ...
    def set_permittivity(self, eps: NDArray[np.complex128], /) -> None: ...
    def value(self, frequency: int, output: _Output, /) -> complex: ...
    def gradient(
        self, frequency: int, outputs: Sequence[_Output], weights: Sequence[complex], result: NDArray[np.complex128], /
    ) -> None: ...
