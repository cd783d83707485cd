"""What an importer tells its user."""

import math
from collections.abc import Iterable

Notes = list[str]
"""Everything that was left out, assumed or changed. The notes are printed, and open the deck."""


class LayoutError(ValueError):
    """The files cannot be made into a deck. The message names the file and the cause."""


def listed(names: Iterable[str], most: int = 12) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def place(x: float, y: float) -> str:
    return f"({round(x, 4) + 0:g}, {round(y, 4) + 0:g})"


def number(value: object, what: str, least: float = -math.inf) -> float:
    """A finite number of at least `least`, which the file may give as text."""
    try:
        result = float(str(value))
    except ValueError:
        result = math.nan
    if not math.isfinite(result):
        raise LayoutError(f"{what} is missing" if value is None else f"{what} is {value!r}, which is not a number")
    if result < least:
        raise LayoutError(f"{what} is {result:g}, but must be at least {least:g}")
    return result
