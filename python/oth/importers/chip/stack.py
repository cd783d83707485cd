"""The file that says what the layers of a layout are made of, and how high they lie."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ..deck_text import Entry
from ..messages import LayoutError, listed, number

LayerNumber = tuple[int, int]
_MICROMETRES = {"": 1.0, "um": 1.0, "µm": 1.0, "μm": 1.0, "nm": 1e-3, "mm": 1e3}
_DECK_KEYS = (
    "title",
    "parameters",
    "wavelength",
    "frequency",
    "sweep",
    "accuracy",
    "materials",
    "background",
    "mesh",
    "boundary",
    "pml",
    "solver",
    "outputs",
)
_OWN_KEYS = ("layers", "pins", "port", "margin", "mirror", "units")


@dataclass(frozen=True)
class StackLayer:
    name: str
    material: str
    z: tuple[float, float]
    drawn_on: LayerNumber | None
    """None for one that covers the whole chip."""
    sidewall: float


@dataclass(frozen=True)
class Stack:
    layers: list[StackLayer]
    pins: LayerNumber
    port: Entry
    """Keys for every port."""
    margin: float
    mirror: bool
    deck: Entry
    """Keys that go into the deck as they are."""


class _TextLoader(yaml.BaseLoader):
    """Keeps every value as text, as the deck's reader does, and refuses a repeated key."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for key, _ in node.value:
            if keys.count(key.value) > 1:
                raise yaml.MarkedYAMLError(problem=f"the key '{key.value}' is repeated", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def layer_text(layer: LayerNumber) -> str:
    return f"{layer[0]}/{layer[1]}"


def _layer_number(value: object, where: str) -> LayerNumber:
    text = "/".join(map(str, value)) if isinstance(value, list) else str(value)
    found = re.fullmatch(r"(\d+)(?: */ *(\d+))?", text)
    if found is None:
        raise LayoutError(f"{where} '{text}' is not a layer and datatype, such as 1/0")
    return int(found[1]), int(found[2] or 0)


def _length(value: object, where: str) -> float:
    if re.fullmatch(r"[-+]?\.?inf", str(value)):
        return float(str(value).replace(".", ""))
    found = re.fullmatch(r"(.*?[\d.]) *([^\d.]*)", str(value))
    if found and found[2] not in _MICROMETRES:
        raise LayoutError(f"{where} has the unknown unit '{found[2]}'. Lengths are in um, or have nm, um or mm")
    return number(found[1] if found else value, where) * _MICROMETRES[found[2] if found else ""]


def _keyed(value: object, keys: tuple[str, ...] | None, where: str) -> Entry:
    if not isinstance(value, dict):
        raise LayoutError(f"{where} is not a map of keys")
    if keys and (unknown := [key for key in value if key not in keys]):
        raise LayoutError(f"{where} has the unknown key '{unknown[0]}'. Its keys are {listed(keys, 30)}")
    return value


def _layer(value: object, materials: Entry, where: str) -> StackLayer:
    entry = _keyed(value, ("name", "layer", "z", "material", "sidewall"), where)
    material, heights = str(entry.get("material", "")), entry.get("z")
    if material not in (*materials, "pec", "vacuum"):
        raise LayoutError(f"{where} has the material '{material}', which is not under 'materials'")
    if not isinstance(heights, list) or len(heights) != 2:
        raise LayoutError(f"{where} needs its bottom and top, as in z: [0, 0.22]")
    low, high = (_length(height, f"{where}: z") for height in heights)
    drawn_on = _layer_number(entry["layer"], f"{where}:") if "layer" in entry else None
    if low > high or drawn_on and high - low == float("inf"):
        raise LayoutError(f"{where}: z must rise, and be finite for a layer that is drawn")
    sidewall = number(entry.get("sidewall", 90), f"{where}: sidewall", 1)
    return StackLayer(str(entry.get("name", material)), material, (low, high), drawn_on, sidewall)


def read_stack(path: Path, deck_folder: Path) -> Stack:
    try:
        with path.open("rb") as file:
            content = _keyed(yaml.load(file, _TextLoader), _OWN_KEYS + _DECK_KEYS, str(path))
    except yaml.YAMLError as error:
        raise LayoutError(f"{path}: " + " ".join(str(error).split())) from error
    if _MICROMETRES.get(str(content.get("units", "um"))) != 1:
        raise LayoutError(f"{path}: the units are '{content['units']}', but must be um. A length may have its own")
    materials = _keyed(content.get("materials", {}), None, f"{path}: 'materials'")
    for material in materials.values():
        table = material.get("table") if isinstance(material, dict) else None
        if isinstance(table, dict) and "file" in table:
            table["file"] = os.path.relpath(path.parent / str(table["file"]), deck_folder)
    if not isinstance(content.get("layers"), list):
        raise LayoutError(f"{path} has no list of 'layers'")
    mirror = str(content.get("mirror", "true")).lower()
    if mirror not in ("true", "false"):
        raise LayoutError(f"{path}: 'mirror' is true or false")
    return Stack(
        layers=[_layer(entry, materials, f"{path}: layer {n}") for n, entry in enumerate(content["layers"], 1)],
        pins=_layer_number(content.get("pins", "1/10"), f"{path}: pins:"),
        port=_keyed(content.get("port", {}), ("mode", "target_index"), f"{path}: 'port'"),
        margin=number(_length(content.get("margin", 1), f"{path}: margin"), f"{path}: margin", 1e-3),
        mirror=mirror == "true",
        deck={key: content[key] for key in _DECK_KEYS if key in content},
    )
