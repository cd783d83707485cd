"""Solves a deck as oth_cuda does."""

import os
import shutil
import sys
import tempfile
import weakref
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from . import _core, _worker
from ._deck import Deck, DeckText, gpu_ordinal
from .errors import DeckError, FaultyResults, NotConverged, ResourceError
from .results import Results

_ERRORS: dict[int, type[Exception]] = {1: DeckError, 3: ResourceError}
_SUCCESS, _NOT_CONVERGED, _FAULTY = 0, 2, -2


class Progress(NamedTuple):
    solve: int
    """Counted from 1."""
    solves: int
    """0 in an adaptive sweep, which does not know."""
    iteration: int
    residual: float


class _TemporaryFolder:
    """Removed with this object. Python's own class warns if it is left to that."""

    def __init__(self) -> None:
        path = self.path = tempfile.mkdtemp(prefix="oth-")
        process = os.getpid()
        weakref.finalize(self, lambda: shutil.rmtree(path, ignore_errors=True) if os.getpid() == process else None)

    def __getstate__(self) -> dict[str, bytes]:
        """A copy in another process outlives this folder, so it takes the files along."""
        return {file.name: file.read_bytes() for file in Path(self.path).iterdir() if file.is_file()}

    def __setstate__(self, files: dict[str, bytes]) -> None:
        _TemporaryFolder.__init__(self)
        for name, content in files.items():
            Path(self.path, name).write_bytes(content)


def _bar(stack: ExitStack, always: bool) -> Callable[[Progress], None]:
    from tqdm.auto import tqdm

    watched = always or "ipykernel" in sys.modules
    bar = stack.enter_context(tqdm(unit="solve", leave=False, miniters=0, disable=False if watched else None))

    def show(progress: Progress) -> None:
        bar.total = progress.solves or None
        bar.set_postfix_str(f"iteration {progress.iteration}, residual {progress.residual:.1e}", refresh=False)
        bar.update(progress.solve - 1 - bar.n)

    return show


def solve(
    deck: Deck,
    *,
    device: str | None = None,
    set: Mapping[str, Any] | None = None,
    folder: str | os.PathLike[str] | None = None,
    resume: bool = False,
    progress: bool | Callable[[Progress], None] | None = None,
) -> Results:
    """Solves a deck: a path, or a dict with the deck's keys.

    device:   "cpu", "gpu" or "gpu:N". By default the GPU is used if it works, and else the CPU.
    set:      Overrides, as in {"parameters.length": "48 mm"}.
    folder:   Where the files of the run go. By default they are temporary, and last as long as the results.
    resume:   Keep what an earlier run in `folder` finished.
    progress: Whether to show a bar, which by default a terminal or a notebook gets, or a function to call.
    """
    if resume and folder is None:
        raise ValueError("resume needs the folder of the earlier run")
    return _run(DeckText(deck, set), ["-resume"] * resume, device, folder, progress)


def modes(deck: Deck, *, set: Mapping[str, Any] | None = None, folder: str | os.PathLike[str] | None = None) -> Results:
    """Solves only the modes of the deck's wave ports, on the CPU. The results have `modes` and a `report`."""
    return _run(DeckText(deck, set), ["-modes"], "cpu", folder, False)


def _run(
    text: DeckText,
    flags: list[str],
    device: str | None,
    folder: str | os.PathLike[str] | None,
    progress: bool | Callable[[Progress], None] | None,
) -> Results:
    if not text.text:
        raise DeckError(f"{text.path}: the deck is empty")
    temporary = _TemporaryFolder() if folder is None else None
    path = Path(temporary.path if temporary else folder or ".")
    ordinal = gpu_ordinal(device)
    arguments = ["-dir", str(path), *(word for override in text.overrides for word in ("-set", override))]
    arguments += ["-cpu"] if device == "cpu" else [] if ordinal is None else ["-device", str(ordinal)]
    arguments += [*flags, "--", text.path]

    log: list[str] = []
    latest: deque[Progress] = deque(maxlen=1)
    with ExitStack() as stack:
        show = progress if callable(progress) else None if progress is False else _bar(stack, progress is True)

        def meanwhile() -> None:
            if show and latest:
                show(latest.pop())

        status, message = _worker.call(
            lambda: _core.run_deck(text.text, arguments, log.append, lambda *state: latest.append(Progress(*state))),
            meanwhile,
        )
    if status not in (_SUCCESS, _NOT_CONVERGED, _FAULTY):
        raise _ERRORS.get(status, RuntimeError)(text.explained(message))

    results = Results(path, temporary)
    results.log = "\n".join(log)
    if status == _SUCCESS:
        text.warn(results.warnings)
        return results
    reasons = [line for line in results.warnings if "converge" in line] or results.warnings
    error = FaultyResults(results.data["faults"][0]) if status == _FAULTY else NotConverged("; ".join(reasons[:3]))
    error.results = results
    raise error
