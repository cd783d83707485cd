"""The thread on which the library runs.

A device takes work from one thread. The caller's thread stays in Python meanwhile, where it sees Ctrl-C.
"""

import concurrent.futures
import contextlib
import os
import threading
from collections.abc import Callable
from typing import TypeVar

from . import _core

T = TypeVar("T")
POLL_SECONDS = 0.05


def _start() -> None:
    global _pool, _stop_lock
    _pool = concurrent.futures.ThreadPoolExecutor(1, "oth", initializer=_core.keep_within_cpu_quota)
    _stop_lock = threading.Lock()


_pool: concurrent.futures.ThreadPoolExecutor
_stop_lock: threading.Lock
_start()
os.register_at_fork(after_in_child=_start)


def release(owned: list[T]) -> None:
    """Empties the list on the worker, since destroying its objects frees memory of a device that may be busy."""
    with contextlib.suppress(RuntimeError):  # Python is shutting down.
        _pool.submit(owned.clear)


def call(work: Callable[[], T], meanwhile: Callable[[], None] = lambda: None) -> T:
    """Waits for `work`, calling `meanwhile` now and then and at the end. An exception here stops the work."""
    ended = False

    def task() -> T:
        nonlocal ended
        try:
            return work()
        finally:
            with _stop_lock:
                ended = True
                _core.set_stop(False)

    future = _pool.submit(task)
    try:
        while concurrent.futures.wait([future], POLL_SECONDS).not_done:
            meanwhile()
    except BaseException:
        if not future.cancel():
            with _stop_lock:
                _core.set_stop(not ended)
            concurrent.futures.wait([future])
        raise
    meanwhile()
    return future.result()
