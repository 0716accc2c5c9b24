"""For modules whose tests share one archive, their fixture `shared`. Each test has its own namespace."""

from itertools import count

import pytest

_NAMESPACES = count()


@pytest.fixture
def namespace():
    return f"team-{next(_NAMESPACES)}"


@pytest.fixture
def owner(shared, namespace):
    return shared.client(role="owner", namespace=namespace)
