"""Exceptions and warnings. Their texts are those of oth_cuda."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .results import Results


class DeckError(ValueError):
    """A bad deck. The message gives the file, the line and the cause."""


class ResourceError(RuntimeError):
    """The machine lacks a GPU, memory, disk space or a permission."""


class NotConverged(RuntimeError):
    """A solve or an adaptive sweep missed its tolerance."""

    results: "Results | None" = None
    """What `solve` reached."""


class FaultyResults(RuntimeError):
    """The solves converged, but a result cannot be right."""

    results: "Results | None" = None
    """What `solve` would have returned."""


class DeckWarning(UserWarning):
    """Something doubtful in a deck, its mesh or its results."""
