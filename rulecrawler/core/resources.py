"""Files that lie at the top of the checkout, and inside the package once that is a wheel or Scrapyd's egg."""

import zipfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

HOME = Path(__file__).parents[2]  # the folder, or the egg, from which the package is imported


def bundled(name: str) -> Path:
    home = Path(_unpacked_egg().name) if HOME.is_file() else HOME
    inside = home / "rulecrawler" / name
    return inside if inside.exists() else home / name


@cache
def _unpacked_egg() -> TemporaryDirectory[str]:
    folder = TemporaryDirectory(prefix="rulecrawler-")
    with zipfile.ZipFile(HOME) as egg:
        egg.extractall(folder.name)
    return folder
