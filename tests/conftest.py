"""`app` runs a test on both databases and `lite` on SQLite alone; `site` and `new_site` are loopback servers."""

import itertools
import os
import shutil
import signal
from contextlib import ExitStack, closing

import pytest
from hypothesis import HealthCheck, settings

from rulecrawler.store.db.migrate import open_database
from tests.support.nginx import running_nginx
from tests.support.postgres import Postgres, find_programs
from tests.support.product import Product
from tests.support.web import Site

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell's background job ignores SIGINT, and so would the programs that the tests start and interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def postgres():
    if not find_programs():
        missing = "Postgres is not installed (Debian: apt-get install postgresql), so only SQLite is tested"
        (pytest.fail if os.environ.get("REQUIRE_POSTGRES") else pytest.skip)(missing)
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def chromium():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        missing = "Chromium is not on the PATH (Debian: apt-get install chromium), so no browser tests run"
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(missing)
    return program


@pytest.fixture(params=["sqlite", "postgres"])
def empty(request, tmp_path):
    """The product, with a database that has no tables yet."""
    is_sqlite = request.param == "sqlite"
    url = f"sqlite:///{tmp_path}/test.db" if is_sqlite else request.getfixturevalue("postgres").new_database()
    with closing(Product(url, tmp_path)) as product:
        yield product


@pytest.fixture(params=["sqlite", "postgres"])
def app(request, tmp_path):
    if request.param == "sqlite":
        url = f"sqlite:///{shutil.copy(request.getfixturevalue('sqlite_template'), tmp_path / 'test.db')}"
    else:
        url = request.getfixturevalue("postgres").new_database(request.getfixturevalue("postgres_template"))
    with closing(Product(url, tmp_path)) as product:
        yield product


@pytest.fixture
def empty_lite(tmp_path):
    with closing(Product(f"sqlite:///{tmp_path}/lite.db", tmp_path)) as product:
        yield product


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    """Copying a database is quicker than migrating one."""
    path = tmp_path_factory.mktemp("template") / "template.db"
    open_database(f"sqlite:///{path}").close()
    return path


@pytest.fixture(scope="session")
def postgres_template(postgres):
    url = postgres.new_database()
    open_database(url).close()
    return url.rpartition("/")[2]


@pytest.fixture
def lite(sqlite_template, tmp_path):
    path = shutil.copy(sqlite_template, tmp_path / "lite.db")
    with closing(Product(f"sqlite:///{path}", tmp_path)) as product:
        yield product


@pytest.fixture
def pg(postgres, postgres_template, tmp_path):
    with closing(Product(postgres.new_database(postgres_template), tmp_path)) as product:
        yield product


@pytest.fixture
def new_site():
    sites, numbers = [], itertools.count(1)

    def make(address=None, tls=None):
        sites.append(Site(address or f"127.0.1.{next(numbers)}", tls))
        return sites[-1]

    yield make
    for made in sites:
        made.close()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def nginx(tmp_path):
    """Starts one with a `location` block, and gives its origin."""
    with ExitStack() as servers:
        yield lambda location: servers.enter_context(running_nginx(tmp_path, location))
