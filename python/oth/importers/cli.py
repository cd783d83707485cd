"""The command oth-import."""

import argparse
import hashlib
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn
from zipfile import BadZipFile

from .deck_text import deck_text
from .messages import LayoutError, Notes


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise LayoutError(f"{message}. See {self.prog} --help")


def _positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a positive number")
    return float(text)


def _names(text: str) -> list[str]:
    return list(dict.fromkeys(name.strip() for name in text.split(",")))


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="oth-import", description="Writes a deck for oth_cuda from layout files.")
    formats = parser.add_subparsers(dest="format", required=True)
    board = formats.add_parser(
        "gerber",
        help="a board, from Gerber and drill files",
        epilog="Lengths are in mm, and points count from the board's lower left corner.",
    )
    chip = formats.add_parser("gds", help="a photonic circuit, from GDSII or OASIS", epilog="Lengths are in um.")
    board.add_argument("source", metavar="FOLDER", type=Path, help="a folder or a zip file")
    chip.add_argument("source", metavar="FILE", type=Path)
    for own in (board, chip):
        own.add_argument("-o", "--output", metavar="DECK", type=Path, required=True)
        own.add_argument("--force", action="store_true", help="replace a deck that was edited")

    add = board.add_argument
    add(
        "--port",
        action="append",
        default=[],
        metavar="[NAME=]WHERE[@LAYER[:PLANE]]",
        help="a port on a pad, as in J1.1, or at a point, as in 12.5,3",
    )
    add("--impedance", type=_positive, default=50.0, metavar="OHM", help="of the ports (50)")
    add(
        "--load", action="append", default=[], metavar="PART=VALUE", help="a part with two pads, as in C1=2.2pF or R4=0"
    )
    add("--frequency", nargs=2, metavar=("FROM", "TO"), help="the band, as in 1GHz 6GHz")
    add("--region", nargs=4, type=float, metavar=("X0", "Y0", "X1", "Y1"), help="keep this rectangle")
    add("--nets", type=_names, metavar="A,B", help="keep these nets, and the planes round them")
    add("--margin", type=_positive, default=3.0, metavar="MM", help="of board round the nets (3)")
    add("--stack", type=Path, metavar="FILE", help="a .gbrjob or stackup.json file in place of the folder's")
    add(
        "--thickness",
        type=_positive,
        metavar="MM",
        help="of the dielectric of a two-layer board, in place of a stack-up",
    )
    add("--eps", type=_positive, help="the permittivity of every dielectric layer")
    add("--tan-delta", type=float, help="their loss tangent")
    add("--min-gap", type=float, metavar="MM", help="close narrower gaps in the copper (its thickness)")
    add("--no-mask", action="store_true", help="leave out the solder mask")
    add("--box-outline", action="store_true", help="take the rectangle round the copper as the outline")
    add(
        "--layer",
        action="append",
        default=[],
        metavar="FILE=ROLE",
        help="what a file is: top, bottom, inner1, ..., top-mask, bottom-mask, outline, drill or ignore",
    )

    add = chip.add_argument
    add("--stack", type=Path, required=True, metavar="STACK", help="a YAML file of layers and materials")
    add("--cell", metavar="NAME", help="in place of the top cell")
    add("--pins", type=_names, metavar="A,B", help="the pins that get ports, in this order")
    add(
        "--port",
        action="append",
        default=[],
        metavar="NAME=X,Y",
        help="the end of a guide, in place of the file's pins",
    )
    return parser


def _signed(text: str) -> str:
    """With a first line by which an unedited deck is known."""
    return f"# Written by oth-import, checksum {hashlib.sha256(text.encode()).hexdigest()[:12]}\n{text}"


def _require_replaceable(path: Path) -> None:
    text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    if text and text != _signed(text.partition("\n")[2]):
        raise LayoutError(f"{path} was edited, or is not from oth-import. Name another file, or add --force")


def main(arguments: Sequence[str] | None = None) -> int:
    notes: Notes = []
    try:
        options = _parser().parse_args(arguments)
        if not options.force:
            _require_replaceable(options.output)
        # Each importer takes a second to load its libraries.
        if options.format == "gerber":
            from .board.importer import import_board as importer
        else:
            from .chip.importer import import_chip as importer
        deck = importer(options, notes)
        options.output.write_text(_signed(deck_text(deck, notes)), encoding="utf-8")
    except (LayoutError, OSError, BadZipFile) as error:
        print(f"*** {error}", file=sys.stderr)
        return 1
    for note in notes:
        print(f"note: {note}", file=sys.stderr)
    names = ", ".join(port["name"] for port in deck["ports"]) or "none"
    print(f"Wrote {options.output}. Bodies: {len(deck['geometry'])}. Ports: {names}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
