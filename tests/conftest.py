import gc

import pytest
from hypothesis import settings

from tests.support.workspace import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Each test builds an archive of many thousand objects, which Python's default would walk again and again.
gc.set_threshold(100_000)


def pytest_addoption(parser):
    parser.addoption(
        "--postgres", action="store_true", help="only the archive's tests, on a PostgreSQL server"
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("postgres"):
        items[:] = [item for item in items if "stage" in item.fixturenames and "sqlite" not in item.keywords]


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="session")
def postgres_server():
    from tests.support import postgres

    with postgres.server() as running:
        yield running.url


@pytest.fixture
def stage(request, tmp_path):
    from tests.support.stage import Stage

    database_url = None
    if request.config.getoption("postgres"):
        from tests.support.postgres import empty_database

        database_url = empty_database(request.getfixturevalue("postgres_server"))
    stage = Stage(tmp_path / "state", database_url=database_url)
    yield stage
    stage.archive.close()
