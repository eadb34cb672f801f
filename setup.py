"""Only for `scrapyd-deploy`, which builds its egg with setuptools. pyproject.toml describes the project."""

from setuptools import find_packages, setup

from rulecrawler import __version__

setup(
    version=__version__,
    packages=[*find_packages(include=["rulecrawler*"]), "rulecrawler.migrations", "rulecrawler.migrations.versions"],
    package_dir={"rulecrawler.migrations": "migrations"},
    package_data={"": ["templates/*", "templates/*/*", "locales/*/*"]},
)
