"""Files that lie at the top of the checkout, and inside the package once it is installed from a wheel."""

from pathlib import Path


def bundled(name: str) -> Path:
    package = Path(__file__).parents[1]
    return package / name if (package / name).exists() else package.parent / name
