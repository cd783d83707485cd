"""Reads one drill file, in Excellon's format or in Gerber's."""

import re
import warnings
from dataclasses import dataclass
from typing import Any

from gerbonara import ExcellonFile
from gerbonara import graphic_objects as objects
from gerbonara.utils import MM

from ..messages import LayoutError
from ..planar import Figure, Point
from . import gerber
from .shapes import path_of, stroke


@dataclass(frozen=True)
class Hole:
    path: list[Point]
    """One point, or the centre line of a slot."""
    diameter: float
    plated: bool | None
    """None if the file does not say."""
    span: tuple[int, int] | None
    """The first and the last copper layer of a blind or buried hole, counted from 1."""

    @property
    def shape(self) -> Figure:
        return stroke(self.path, self.diameter)


def is_excellon(text: str) -> bool:
    return re.search(r"(?m)^\s*M48\s*$", text) is not None


def _excellon_objects(name: str, text: str) -> list[Any]:
    if not re.search(r"(?m)^\s*M(30|00)\s*$", text):
        raise LayoutError(f"{name} is cut short: it does not end with M30")
    if not re.search(r"(?m)^\s*(METRIC|INCH|M7[12])", text):
        raise LayoutError(f"{name} does not give its units: it has neither METRIC nor INCH")
    # KiCad's comments on plating and digits, and its slots, in the forms that gerbonara knows.
    text = re.sub(r"(?m)^; #@! TA\.AperFunction,Plated.*", ";TYPE=PLATED", text)
    text = re.sub(r"(?m)^; #@! TA\.AperFunction,NonPlated.*", ";TYPE=NON_PLATED", text)
    text = re.sub(r"(?m)^; ?FORMAT=\{(\d:\d)/.*", r";FILE_FORMAT=\1", text)
    text = re.sub(r"(?m)^([XY][-+.\dXY]+)G85([-+.\dXY]+)", r"G00\1\nM15\nG01\2\nM16\nG05", text)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            items: list[Any] = ExcellonFile.from_string(text, filename=name).objects
        except SyntaxError as error:
            if "No number format" in str(error):
                raise LayoutError(f"{name} does not say where the decimal point is: export it with one") from error
            raise LayoutError(str(error)) from error
    for warning in map(str, (entry.message for entry in caught)):
        if "before first tool" in warning or "Bare coordinate" in warning:
            raise LayoutError(warning)
    return items


def read_holes(name: str, text: str) -> list[Hole]:
    function = gerber.attribute(text, "FileFunction")
    plated = {"Plated": True, "NonPlated": False}.get(function[0]) if function else None
    if plated is None and (hint := re.search(r"(?i)(?<![a-z])(npth|non.?plated|unplated)|(?<![a-z])pth", name)):
        plated = hint[1] is None
    span = None
    if len(function) > 3 and function[3] in ("Blind", "Buried") and (function[1] + function[2]).isdecimal():
        first, last = sorted(map(int, function[1:3]))
        span = first, last

    holes = []
    for item in gerber.read_objects(name, text) if "%FS" in text else _excellon_objects(name, text):
        if isinstance(item, objects.Region) or not getattr(item.aperture, "diameter", None):
            raise LayoutError(f"{name} has a hole that is not made with a round tool of known diameter")
        own = getattr(item.aperture, "plated", None)
        diameter = MM(item.aperture.diameter, item.aperture.unit or item.unit)
        holes.append(Hole(path_of(item), diameter, plated if own is None else own, span))
    return holes
