"""Reads one Gerber file."""

import re
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from gerbonara import GerberFile
from gerbonara import graphic_objects as objects
from shapely import LineString

from ..messages import LayoutError, Notes, place
from ..planar import Figure, Point, area_of
from .shapes import painted, path_of, shape_of

# Commands that change the image, and that gerbonara skips or gets wrong.
_UNSUPPORTED = {
    r"SR.*": "step and repeat; export one board, not a panel",
    r"AB.*": "a block aperture",
    r"L[MRS].*": "a mirrored, turned or scaled aperture",
    r"(MI|SF|IR|AS|IO|KO|IJ).*": "a transformation of the whole image",
    r"FS[LTD]?I.*|G91": "incremental coordinates",
    r"IF.*": "an included file",
}
_WITHOUT_EFFECT = re.compile(
    r"SR(X0*1Y0*1(I[\d.]+J[\d.]+)?)?|LMN|LR0*\.?0*|LS1\.?0*|MI(A0)?(B0)?|SF(A1\.?0*)?(B1\.?0*)?|IR0|ASAXBY"
    r"|IO(A0\.?0*)?(B0\.?0*)?|IP(POS|NEG)|[IL]N.*|ICAS|T[FAO][^,]*|TD\.AperFunction|G0?4.*",
    re.DOTALL,
)
OUTLINE_GAP = 0.02
"""Lines of an outline that end this near to each other are meant to meet."""


@dataclass(frozen=True)
class Pad:
    name: str
    """As in R4.1."""
    shape: Figure
    centre: Point


@dataclass
class Image:
    figure: Figure
    pads: list[Pad]
    net_points: list[tuple[str, Point]]
    """Points that lie on the copper of named nets."""
    via_pads: int


def attribute(text: str, name: str) -> list[str]:
    """The fields of a file attribute, which may stand in a comment."""
    found = re.search(rf"TF\.{name},([^*\r\n]*)", text)
    return found[1].strip().split(",") if found else []


def _unescaped(field: str) -> str:
    return re.sub(r"\\u([0-9A-Fa-f]{4})", lambda code: chr(int(code[1], 16)), field)


def is_negative(name: str, text: str) -> bool:
    polarity = attribute(text, "FilePolarity")
    # Altium plots its planes as negatives, and without attributes only their ending says so.
    is_plane = not polarity and re.search(r"(?i)\.gp\d+$", name) is not None
    return polarity == ["Negative"] or "IPNEG*" in text or is_plane


def _plain_commands(name: str, text: str) -> str:
    """The file in the forms that gerbonara reads rightly, with each command on the line that it had."""

    def plain(command: str, extended: bool, at: int) -> str:
        if command.startswith("G04 #@! T"):
            command, extended = command.removeprefix("G04 #@! "), True
        if not command or _WITHOUT_EFFECT.fullmatch(command):
            return ""
        for pattern, what in _UNSUPPORTED.items():
            if re.fullmatch(pattern, command):
                line = text.count("\n", 0, at) + 1
                raise LayoutError(f"{name}:{line}: '{command}' is not supported: it is {what}")
        if extended:
            return f"%{command}*%"
        command = re.sub(r"^G([123])(?!\d)", r"G0\1", "".join(command.split()))
        return re.sub(r"^(G0[123])(D[1-9]\d+)$", r"\1*\2", command) + "*"

    def rewrite(block: re.Match[str]) -> str:
        if block[0].startswith("%AM"):
            return block[0]
        commands = block[0].replace("\n", "").strip("%").split("*")
        rewritten = "".join(plain(command.strip(), block[0][0] == "%", block.start()) for command in commands)
        return rewritten + "\n" * block[0].count("\n")

    return re.sub(r"G0?4[^*]*\*|%[^%]*%|[^*%\s][^*%]*\*", rewrite, text)


def read_objects(name: str, text: str) -> list[Any]:
    """What the file draws, as gerbonara's objects."""
    if not re.search(r"M0?[02]\s*\*[\s\x00\x1a]*$", text):
        raise LayoutError(f"{name} is cut short: it does not end with M02")
    if not re.search(r"MO(MM|IN)\*|G7[01]\*", text):
        raise LayoutError(f"{name} does not give its units: it has neither %MOMM*% nor %MOIN*%")
    if not re.search(r"[%*]\s*FS[LTD]?[AI]", text):
        raise LayoutError(f"{name} does not give the format of its numbers, as in %FSLAX46Y46*%")
    # gerbonara counts the line ends that follow a command, and a comment keeps those of dropped ones.
    commands = re.sub(r"(?m)^$", "G04*", _plain_commands(name, text))
    if re.search(r"MOMM\*|G71\*", commands) and re.search(r"MOIN\*|G70\*", commands):
        raise LayoutError(f"{name} gives both millimetres (MOMM or G71) and inches (MOIN or G70) as its units")
    if "".join(re.findall(r"G3([67])\*", commands)).replace("67", ""):
        raise LayoutError(f"{name} has a region whose G36 and G37 do not match")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            items: list[Any] = GerberFile.from_string(commands, filename=name).objects
        except SyntaxError as error:
            raise LayoutError(str(error)) from error
    for warning in map(str, (entry.message for entry in caught)):
        if "Unknown statement" in warning:
            raise LayoutError(warning.partition(": Unknown statement")[0] + ": this is no Gerber command")
    return items


def read_image(name: str, text: str, notes: Notes) -> Image:
    items = read_objects(name, text)
    try:
        shapes = [shape_of(item) for item in items]
    except (ValueError, IndexError, ZeroDivisionError) as error:
        raise LayoutError(f"{name}: {error}") from error
    image = Image(painted((item.polarity_dark, shape) for item, shape in zip(items, shapes, strict=True)), [], [], 0)
    for item, shape in zip(items, shapes, strict=True):
        if isinstance(item, objects.Region) or not item.polarity_dark or shape.is_empty:
            continue
        if net := ",".join(item.attrs.get(".N", ())):
            image.net_points.append((_unescaped(net), shape.representative_point().coords[0]))
        if isinstance(item, objects.Flash):
            image.via_pads += dict(item.aperture.attrs).get(".AperFunction") == ("ViaPad",)
            if (pin := item.attrs.get(".P")) and pin[0]:
                image.pads.append(Pad(_unescaped(".".join(pin[:2])), shape, path_of(item)[0]))
    if hairlines := sum(shape.is_empty for shape in shapes):
        notes.append(f"{name}: left out {hairlines} objects that have no area.")
    return image


def read_outline(name: str, text: str, notes: Notes) -> Figure:
    """The board within the centre lines of its outline. A closed line inside another is a cut-out."""
    items = read_objects(name, text)
    paths = [np.array(path) for path in map(path_of, items) if len(set(path)) > 1]
    if flashes := sum(isinstance(item, objects.Flash) for item in items):
        notes.append(f"{name}: left out {flashes} flashes, which are no part of an outline.")
    ends = np.array([path[end] for path in paths for end in (0, -1)]).reshape(-1, 2)
    for path in paths:
        for end in (0, -1):
            distances = np.hypot(*(ends - path[end]).T)
            if np.count_nonzero(distances < 1e-6) < 2:
                path[end] = ends[np.argmax(distances <= OUTLINE_GAP)]
    lines = shapely.union_all([LineString(path) for path in paths], grid_size=1e-6)
    board = shapely.set_precision(area_of(shapely.build_area(lines)), 0)
    loose = shapely.line_merge(shapely.set_precision(lines, 0).difference(board.boundary.buffer(1e-4)))
    where = "" if loose.is_empty else place(*shapely.get_coordinates(loose)[0])
    if board.is_empty or not board.envelope.buffer(OUTLINE_GAP).contains(loose) and loose.envelope.area > board.area:
        raise LayoutError(f"{name}: the outline is not closed" + (where and f": a line ends at {where} in this file"))
    if where:
        notes.append(f"{name}: left out lines that enclose nothing, one of them at {where} in this file.")
    return board
