import pytest

from tests.support import minio as minio_server
from tests.support import postgres as postgres_servers


@pytest.fixture(scope="session")
def minio():
    with minio_server.server() as running:
        yield running


@pytest.fixture(scope="session")
def postgres():
    with postgres_servers.server() as running:
        yield running


@pytest.fixture
def database_url(postgres):
    return postgres_servers.empty_database(postgres.url)


@pytest.fixture
def bucket(minio, monkeypatch):
    for name, value in minio.environment.items():
        monkeypatch.setenv(name, value)
    return minio.empty_bucket()
