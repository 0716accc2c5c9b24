import pytest
from hypothesis import settings

from tests.support.workspace import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture
def stage(tmp_path):
    from tests.support.stage import Stage

    stage = Stage(tmp_path / "state")
    yield stage
    stage.archive.close()
