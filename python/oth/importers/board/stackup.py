"""The layers of a board, from gerber2ems's stackup.json or a Gerber job file."""

import json
import re
from dataclasses import dataclass
from typing import Any

from ..messages import LayoutError, Notes, listed, number
from .folder import File

# KiCad's values, which it leaves out of a job file unless the impedance is controlled.
FR4 = (4.5, 0.02)
MASK = (3.3, 0.0)
COPPER_THICKNESS = 0.035
MASK_THICKNESS = 0.01


@dataclass
class Layer:
    name: str
    kind: str
    """copper, dielectric or mask."""
    thickness: float
    eps: float | None = None
    tan_delta: float | None = None
    material: str = ""
    alias: str = ""
    """The name that its file may have."""


def json_of(file: File) -> dict[str, Any]:
    try:
        content = json.loads(file.text)
    except json.JSONDecodeError as error:
        raise LayoutError(f"{file.name}:{error.lineno}: this is not JSON, or is cut short: {error.msg}") from error
    if not isinstance(content, dict):
        raise LayoutError(f"{file.name} does not hold a JSON object")
    return content


def entries(content: dict[str, Any], key: str, file: File) -> list[dict[str, Any]]:
    found = content.get(key) or []
    if not isinstance(found, list) or not all(isinstance(entry, dict) for entry in found):
        raise LayoutError(f"{file.name}: '{key}' is not a list of objects")
    return found


def read_stackup(file: File) -> list[Layer]:
    """From the top down, without legend and paste."""
    content = json_of(file)
    is_job = "layers" not in content
    keys = ("Name", "Type", "Thickness", "DielectricConstant", "LossTangent", "Material")
    if not is_job:
        keys = ("name", "type", "thickness", "epsilon", "lossTangent", "material")
    layers = []
    for position, entry in enumerate(entries(content, "MaterialStackup" if is_job else "layers", file), 1):
        name, kind, thickness, eps, tan_delta, material = map(entry.get, keys)
        name, kind = str(name or f"layer {position}"), str(kind).lower()
        where = f"{file.name}: {name}:"
        if re.search("silk|legend|paste|finish", kind):
            continue
        if "mask" in kind:
            kind, thickness = "mask", MASK_THICKNESS if thickness is None else thickness
        elif kind in ("core", "prepreg", "dielectric"):
            kind = "dielectric"
        elif kind != "copper":
            raise LayoutError(f"{where} the type '{kind}' is unknown")
        layer = Layer(name, kind, number(thickness, f"{where} the thickness in mm", 0 if kind == "mask" else 1e-5))
        layer.material, layer.alias = str(material or ""), str(entry.get("user-name") or name)
        layer.eps = None if eps is None else number(eps, f"{where} the permittivity", 1)
        layer.tan_delta = None if tan_delta is None else number(tan_delta, f"{where} the loss tangent", 0)
        layers.append(layer)
    if not any(layer.kind == "copper" for layer in layers):
        raise LayoutError(f"{file.name} lists no copper layer. For a board of two layers, give --thickness")
    return layers


def two_layers(thickness: float, notes: Notes) -> list[Layer]:
    notes.append(f"Assumed {COPPER_THICKNESS} mm of copper and {MASK_THICKNESS} mm of solder mask.")
    return [
        Layer("top mask", "mask", MASK_THICKNESS),
        Layer("top", "copper", COPPER_THICKNESS),
        Layer("core", "dielectric", thickness, material="FR4"),
        Layer("bottom", "copper", COPPER_THICKNESS),
        Layer("bottom mask", "mask", MASK_THICKNESS),
    ]


def fill_in_materials(layers: list[Layer], eps: float | None, tan_delta: float | None, notes: Notes) -> None:
    """`eps` and `tan_delta` outrank the file's values for the dielectrics."""
    assumed: dict[str, list[str]] = {}
    for layer in layers:
        if layer.kind == "copper":
            continue
        if layer.kind == "dielectric":
            layer.eps = layer.eps if eps is None else eps
            layer.tan_delta = layer.tan_delta if tan_delta is None else tan_delta
        usual = MASK if layer.kind == "mask" else FR4 if re.match(r"(?i)fr-?4$", layer.material) else None
        if layer.eps is None:
            if usual is None:
                raise LayoutError(f"the stack-up gives no permittivity for {layer.name}. Add it there, or give --eps")
            layer.eps = usual[0]
            assumed.setdefault(f"a permittivity of {layer.eps}", []).append(layer.name)
        if layer.tan_delta is None:
            layer.tan_delta = usual[1] if usual else 0.0
            assumed.setdefault(f"a loss tangent of {layer.tan_delta:g}", []).append(layer.name)
    notes += [f"Assumed {what} for {listed(names)}." for what, names in assumed.items()]


def copper_files(layers: list[Layer], files: list[File], notes: Notes) -> list[File]:
    """The file of each copper layer: the one that bears its name, or else the one in its place."""

    def plain(name: str) -> str:
        return "_" + re.sub(r"[\W_]+", "_", name.lower())

    free = [file for file in files if file.is_copper]
    coppers = [layer for layer in layers if layer.kind == "copper"]
    chosen = []
    for position, layer in enumerate(coppers, 1):
        endings = plain(layer.name), plain(layer.alias or layer.name)
        named = [file for file in free if plain(file.name.rpartition(".")[0]).endswith(endings)]
        is_bottom = position == len(coppers) and not re.match(r"In\d", layer.name)
        placed = [f for f in free if (f.role == "bottom") == is_bottom and f.copper_number in (position, None)]
        if not named and not placed:
            raise LayoutError(f"the stack-up has the copper layer {layer.name}, but there is no Gerber file for it")
        chosen.append((named or placed)[0])
        free.remove(chosen[-1])
    if free:
        notes.append(f"Left out copper that is not in the stack-up: {listed(file.name for file in free)}.")
    return chosen
