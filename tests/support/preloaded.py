"""What the fork server imports once, so that no command has to. Nothing here may install a reactor."""

import gc
import importlib
import pkgutil

import rulecrawler
from rulecrawler.dates import patterns

LIBRARIES = """alembic.command alembic.config psycopg2.extras rich.cells scrapy.cmdline
    scrapy.extensions.feedexport sqlalchemy.dialects.postgresql sqlalchemy.dialects.sqlite
    twisted.internet.asyncioreactor tests.support.forking""".split()
OWN = [module.name for module in pkgutil.walk_packages(rulecrawler.__path__, "rulecrawler.")]

for name in LIBRARIES + OWN:
    if not name.startswith(("rulecrawler.__main__", "rulecrawler.cluster")):
        importlib.import_module(name)
importlib.import_module("apprise").Apprise.instantiate("json://localhost/")  # its first use loads every plugin
for form in (*patterns.PLAIN_NUMERIC, *patterns.PLAIN_NAMED, *patterns.LOOSE, *patterns.WITHOUT_YEAR):
    patterns.compiled(form)
gc.freeze()
