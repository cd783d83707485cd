"""The compiled library. Its calls release the GIL, and all but `set_stop` come from one thread: see `_worker`."""

from collections.abc import Callable, Sequence
from typing import Any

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
