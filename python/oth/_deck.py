"""A deck as the library takes it: text, a name and overrides."""

import errno
import math
import os
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from .errors import DeckError, DeckWarning

Deck = str | os.PathLike[str] | Mapping[str, Any]
"""A path, or a dict with the deck's keys."""
DICT_NAME = "deck.dict"


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, complex):
        return f"{value.real!r}{value.imag:+.17g}j"
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"a deck cannot hold {value!r}")


def _yaml(value: Any, flow: bool | None) -> str:
    # Long lists are wrapped only where they are too long to be read in a message anyway.
    text = yaml.safe_dump(_plain(value), default_flow_style=flow, sort_keys=False, allow_unicode=True, width=2000)
    return text.removesuffix("...\n")


class DeckText:
    def __init__(self, deck: Deck, overrides: Mapping[str, Any] | None) -> None:
        self.overrides = [f"{path}={_yaml(value, True).strip()}" for path, value in (overrides or {}).items()]
        if isinstance(deck, Mapping):
            self.path, self.text = DICT_NAME, _yaml(deck, None).encode()
        else:
            self.path = os.fspath(deck)
            if not Path(deck).is_file():
                raise FileNotFoundError(errno.ENOENT, "there is no such deck", self.path)
            self.text = Path(deck).read_bytes()

    def explained(self, message: str) -> str:
        """The number of a line means nothing to the author of a dict, so the line is quoted."""
        found = re.match(rf"{DICT_NAME}:(\d+):", message) if self.path == DICT_NAME else None
        lines = self.text.decode().splitlines()[int(found[1]) - 1 :] if found else []
        return f"{message}\n    {lines[0].strip()[:200]}" if lines else message

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except DeckError as error:
            raise DeckError(self.explained(str(error))) from None

    def warn(self, messages: Iterable[str]) -> None:
        """As from the line that called the caller."""
        for message in messages:
            warnings.warn(self.explained(message), DeckWarning, stacklevel=3)


def gpu_ordinal(device: str | None) -> int | None:
    """None for the CPU, and for the choice that `device` leaves open."""
    found = re.fullmatch(r"cpu|auto|(?:gpu|cuda)(?::(\d+))?", device or "auto")
    if found is None:
        raise ValueError(f"device is 'cpu', 'gpu', 'gpu:N' or None, not {device!r}")
    return None if found[0] in ("cpu", "auto") else int(found[1] or 0)


def index_of(name: int | str, names: list[str], what: str) -> int:
    if isinstance(name, int | np.integer) and 0 <= name < len(names):
        return int(name)
    if isinstance(name, str) and name in names:
        return names.index(name)
    raise ValueError(f"there is no {what} {name!r}: give a number from 0 or one of {names}")
