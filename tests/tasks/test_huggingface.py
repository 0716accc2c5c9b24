import datetime

import pytest

from collegium.api.task import HuggingFaceItems
from collegium.tasks import TaskError
from collegium.tasks.huggingface import fetch_rows
from tests.tasks.folders import as_parquet
from tests.tasks.hub import COMMIT, Dataset


def fetch(notices=None, **source):
    return fetch_rows(HuggingFaceItems(**{"dataset": "lab/set"} | source), [] if notices is None else notices)


def two_configs(**more):
    files = {f"{name}/test-0000{n}.parquet": as_parquet([{name: n}]) for name in "ab" for n in (0, 1)}
    configs = [{"config_name": n, "data_files": [{"split": "test", "path": f"{n}/test-*"}]} for n in "ab"]
    return Dataset(files, configs, **more)


def test_a_split_is_found_by_its_files_names(hub):
    hub.datasets["lab/set"] = Dataset(
        {"test.json": b'{"n": 1}\n{"n": 2}', "dev.json": b'{"n": 3}', "contest.json": b"", "README.md": b""}
    )
    notices = []
    assert fetch(notices) == [{"n": 1}, {"n": 2}]
    assert fetch(split="validation") == [{"n": 3}]
    assert COMMIT in notices[0]


def test_a_configs_shards_are_joined_and_no_other_file_is_fetched(hub):
    hub.datasets["lab/set"] = two_configs()
    assert fetch(config="b", revision="main") == [{"b": 0}, {"b": 1}]
    assert {name[0] for name in hub.downloads} == {"b"}


def test_parquets_own_types_become_plain_values(hub):
    row = {"day": datetime.date(2024, 2, 1), "x": float("nan"), "options": ["a", "b"]}
    hub.datasets["lab/set"] = Dataset({"data.parquet": as_parquet([row])})
    assert fetch(split="train") == [{"day": "2024-02-01", "x": None, "options": ["a", "b"]}]


def test_a_gated_set_needs_a_token(hub, monkeypatch):
    hub.datasets["lab/set"] = two_configs(gated=True)
    with pytest.raises(TaskError, match="gated: accept its terms there and set HF_TOKEN"):
        fetch(config="a")
    monkeypatch.setenv("HF_TOKEN", "hf_accepted")
    assert len(fetch(config="a")) == 2


def test_a_large_split_is_refused_before_it_is_fetched(hub):
    hub.datasets["lab/set"] = two_configs(claimed_sizes={"a/test-00001.parquet": 2**30})
    with pytest.raises(TaskError, match="over 64 MiB"):
        fetch(config="a")
    assert hub.downloads == []


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({}, "config to one of: a, b"),
        ({"config": "a", "split": "train"}, "no split 'train'; its splits are: test"),
        ({"revision": "v9"}, "no revision 'v9'"),
        ({"dataset": "lab/other"}, "private or not there"),
        ({"dataset": "lab/images"}, "holds bytes"),
        ({"dataset": "lab/broken"}, "cannot be read as items"),
    ],
)
def test_a_wrong_source_is_refused_with_the_mend(hub, source, message):
    hub.datasets["lab/set"] = two_configs()
    hub.datasets["lab/images"] = Dataset({"test.parquet": as_parquet([{"image": b"\x89PNG"}])})
    hub.datasets["lab/broken"] = Dataset({"test.parquet": b"not parquet"})
    with pytest.raises(TaskError, match=message):
        fetch(**source)


def test_an_unreachable_hub_points_to_a_local_copy(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(TaskError, match="check the network and HF_ENDPOINT, or use a local copy"):
        fetch()
