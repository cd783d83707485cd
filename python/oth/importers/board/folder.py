"""Finds out what each file of a board's folder is."""

import codecs
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ..messages import LayoutError
from .drills import is_excellon
from .gerber import attribute

# For files without attributes: the names and endings that layout tools give them.
_ROLE_BY_NAME = {
    r".*(\.gts|\.stc|(f[._]mask|soldermask_top|topmask)\.\w+)": "top-mask",
    r".*(\.gbs|\.sts|(b[._]mask|soldermask_bottom|bottommask)\.\w+)": "bottom-mask",
    r".*(\.gtl|\.cmp|(f[._]cu|copper_top(_l1)?)\.\w+)": "top",
    r".*(\.gbl|\.sol|(b[._]cu|copper_bottom(_l\d+)?)\.\w+)": "bottom",
    r".*in(\d+)[._]cu\.\w+": "inner",
    r".*\.g(\d+)": "inner",
    r".*(\.gko|\.gm1|(edge[._]cuts|profile|outline)\.\w+)": "outline",
    r".*(\.g[tb][op]|(silk|paste|fab|courtyard|crtyd|adhes|user|margin|drl_map)\w*\.\w+)": "ignore",
}
ROLES = r"top|bottom|inner\d+|top-mask|bottom-mask|outline|drill|ignore"


@dataclass
class File:
    name: str
    text: str
    role: str = "ignore"
    """One of ROLES, or job, stackup, simulation, positions, or unknown for a Gerber file."""
    copper_number: int | None = None
    """Counted from 1 at the top."""

    @property
    def is_copper(self) -> bool:
        return self.role in ("top", "bottom") or self.role.startswith("inner")


def decoded(content: bytes) -> str:
    encoding = "utf-16" if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    return "\n".join(content.decode(encoding, errors="replace").splitlines()) + "\n"


def _contents(source: Path) -> list[tuple[str, bytes]]:
    if zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as archive:
            return [(PurePosixPath(e.filename).name, archive.read(e)) for e in archive.infolist() if not e.is_dir()]
    if not source.is_dir():
        raise LayoutError(f"{source} is neither a folder nor a whole zip file")
    paths = [*sorted(source.iterdir()), *sorted(source.glob("fab/*"))]
    if source.resolve().name == "fab":
        paths.append(source.resolve().parent / "simulation.json")
    return [(path.name, path.read_bytes()) for path in paths if path.is_file()]


def _gerber_role(file: File) -> str:
    kind, *fields = [field.lower() for field in attribute(file.text, "FileFunction")] or [""]
    if kind == "copper" and len(fields) > 1 and fields[0][1:].isdecimal():
        file.copper_number = int(fields[0][1:])
        return {"top": "top", "bot": "bottom"}.get(fields[1], f"inner{file.copper_number - 1}")
    if kind == "soldermask":
        return "top-mask" if "top" in fields else "bottom-mask"
    if kind:
        return {"profile": "outline", "plated": "drill", "nonplated": "drill"}.get(kind, "ignore")
    if found := re.fullmatch(r"copper_(?:inner_)?l(\d+)\.\w+", file.name.lower()):
        return f"inner{int(found[1]) - 1}"
    for pattern, role in _ROLE_BY_NAME.items():
        if found := re.fullmatch(pattern, file.name.lower()):
            return f"inner{int(found[1])}" if role == "inner" else role
    return "unknown"


def _role(file: File) -> str:
    name = file.name.lower()
    if name in ("stackup.json", "simulation.json"):
        return name.removesuffix(".json")
    if name.endswith(".gbrjob"):
        return "job"
    if name.endswith(("pos.csv", ".pos")):
        return "positions"
    if is_excellon(file.text) or name.endswith((".drl", ".xln")):
        return "drill"
    if re.search(r"%(FS[LTD]?[AI]|MO(MM|IN)|TF\.)", file.text) or re.search(r"\.(gbr|g[tb][ls]|gko|g\d+)$", name):
        return _gerber_role(file)
    return "ignore"


def read_folder(source: Path, roles: dict[str, str]) -> list[File]:
    """The files of a folder with its fab/, or of a zip file. `roles` outranks what their names say."""
    files = [File(name, decoded(content)) for name, content in _contents(source) if not name.startswith(".")]
    for name, role in roles.items():
        if name not in (file.name for file in files):
            raise LayoutError(f"--layer names {name}, which is not in {source}")
        if not re.fullmatch(ROLES, role):
            raise LayoutError(f"--layer: '{role}' is none of " + ROLES.replace(r"\d+", "N").replace("|", ", "))
    for file in files:
        file.role = roles.get(file.name) or _role(file)
        if file.is_copper and file.copper_number is None and file.role != "bottom":
            file.copper_number = 1 if file.role == "top" else int(file.role.removeprefix("inner")) + 1
        if file.role == "unknown":
            raise LayoutError(
                f"{file.name} does not say which layer it is. Add --layer {file.name}=ROLE, "
                "where ROLE is top, bottom, inner1, top-mask, bottom-mask, outline, drill or ignore"
            )
    for role in {file.role for file in files} - {"drill", "positions", "ignore"}:
        names = [file.name for file in files if file.role == role]
        if len(names) > 1:
            raise LayoutError(f"{names[0]} and {names[1]} are both the '{role}' file. Add --layer FILE=ignore for one")
    if not any(file.is_copper for file in files):
        raise LayoutError(f"{source} has no Gerber file of a copper layer")
    return files


def with_role(files: list[File], role: str) -> File | None:
    return next((file for file in files if file.role == role), None)
