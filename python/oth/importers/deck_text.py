"""Writes a deck for people to read: one line for each material, body and port, and long outlines wrapped."""

import json
import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from shapely import Polygon

from .messages import Notes

Entry = dict[str, Any]
WIDTH = 120


def body(name: str, material: str, shape: Polygon, z: Sequence[float], **prism_keys: object) -> Entry:
    """A polygon over a range of z, as a box if it is one."""
    entry: Entry = {"name": name, "material": material}
    x0, y0, x1, y1 = shape.bounds
    if shape.equals(shape.envelope) and not prism_keys:
        return entry | {"box": {"from": [x0, y0, z[0]], "to": [x1, y1, z[1]]}}
    prism: Entry = {"axis": "z", "range": list(z), **prism_keys, "polygon": shape.exterior.coords[:-1]}
    if shape.interiors:
        prism["holes"] = [ring.coords[:-1] for ring in shape.interiors]
    return entry | {"prism": prism}


def _flow(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, float):
        return f"{round(value, 7) + 0:.12g}"
    text = str(value)
    plain = re.fullmatch(r"[+-]?[\w.]([\w.+*/() -]*[\w.)])?", text, re.ASCII) and text.lower() != "null"
    return text if plain else json.dumps(text, ensure_ascii=False)


def _wrapped(line: str) -> str:
    """Breaks only between the points of an outline."""
    head, key, outline = line.partition(" polygon: [[")
    if len(line) <= WIDTH or not key or '"' in outline:
        return line
    pieces = re.split(r"(?<=\],) (?=\[|holes)", key.lstrip() + outline)
    rows = [head, " " * 5]
    for piece in pieces:
        if len(rows[-1]) + len(piece) >= WIDTH or piece.startswith(("holes", "[[")):
            rows.append(" " * 7)
        rows[-1] += " " + piece
    return "\n".join(rows)


def deck_text(deck: Mapping[str, Any], notes: Notes) -> str:
    lines = [
        row
        for note in notes
        for row in textwrap.wrap(" ".join(note.split()), WIDTH, initial_indent="# ", subsequent_indent="#   ")
    ]
    for key, value in deck.items():
        if key == "materials":
            lines += ["materials:", *(f"  {_flow(name)}: {_flow(material)}" for name, material in value.items())]
        elif isinstance(value, list) and value and isinstance(value[0], Mapping):
            lines += [f"{key}:", *(_wrapped(f"  - {_flow(entry)}") for entry in value)]
        elif value != []:
            lines.append(f"{key}: {_flow(value)}")
    return "\n".join(lines) + "\n"
