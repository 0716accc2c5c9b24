import threading

import pytest

from tests.tasks.hub import Hub


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in for the Hub, which this process uses, with an empty cache and no token."""
    from huggingface_hub import constants, hf_hub_url

    with Hub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(constants, "ENDPOINT", server.url)
        # Downloads use this template, which was made from the endpoint when the library was imported.
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        assert hf_hub_url("a/b", "c").startswith(server.url)
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "no-token"))
        monkeypatch.delenv("HF_TOKEN", raising=False)
        yield server
        server.shutdown()
