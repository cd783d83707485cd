from dataclasses import dataclass
from pathlib import Path

import pytest
import shapely
import yaml

from oth.importers.cli import main


@dataclass
class Imported:
    status: int
    messages: str
    path: Path

    @property
    def deck(self):
        assert self.status == 0, self.messages
        return yaml.safe_load(self.path.read_text())

    def bodies(self, name):
        return [body for body in self.deck["geometry"] if body["name"] == name]

    def figure(self, name):
        """The bodies of this name, seen from above."""
        return shapely.union_all(
            [
                shapely.box(*body["box"]["from"][:2], *body["box"]["to"][:2])
                if "box" in body
                else shapely.Polygon(body["prism"]["polygon"], body["prism"].get("holes"))
                for body in self.bodies(name)
            ]
        )

    def refused(self, words):
        assert (self.status, self.path.exists()) == (1, False)
        assert words in self.messages


@pytest.fixture
def run_import(tmp_path, capsys):
    def run(*arguments):
        path = tmp_path / "deck.yaml"
        path.unlink(missing_ok=True)
        status = main([*map(str, arguments), "-o", str(path)])
        return Imported(status, capsys.readouterr().err, path)

    return run
