"""What one agent's experiment costs the archive and PostgreSQL, on 1, 2 and 4 replicas.

Each agent has a campaign and a sandbox of its own, and does what a real one does without the thinking:
a brief, a metered call with a transcript of 8 kB, a submission, a lease, two heartbeats and a report.
"""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import psutil
import psycopg

from benchmarks.performance import local
from benchmarks.performance.rows import Row, duration
from collegium.api.runs import Heartbeat
from tests.support import minio, postgres
from tests.support.replicas import Replicas, replicas
from tests.support.stage import Trial

AGENTS, EXPERIMENTS, IDLE_SECONDS = 16, 40, 15


def start(running: Replicas, number: int) -> Trial:
    trial = Trial(running, namespace=f"team-{number % 4}", name=f"c{number}", agents=1, budget={"usd": 1000})
    trial.referee()
    trial.put("Running")
    return trial


def work(trial: Trial, levels: range) -> None:
    for level in levels:
        base, key = trial.brief().base.commit, uuid4().hex
        trial.settle(trial.reserve()[0], 1000, 500, transcript={"said": uuid4().hex * 250})
        trial.submit(level, key=key, parent=base)
        lease = trial.lease()
        for _ in range(2):
            trial.as_referee().request("POST", f"/runs/{lease.run}/heartbeat", Heartbeat(epoch=lease.epoch))
        trial.report(lease, outcome="scored", score=level / 1000, values=[level / 1000] * trial.items)
        assert trial.submit(level, key=key, parent=base)["finished"]


def processor_seconds(running: Replicas, database: postgres.Postgres) -> tuple[float, float]:
    archives = [psutil.Process(process.pid) for process in running.processes]
    server = psutil.Process(database.pid)
    return local.processor_seconds(archives), local.processor_seconds([server, *server.children()])


def stored_bytes(database: postgres.Postgres) -> int:
    with psycopg.connect(postgres.as_written(database.url)) as connection:
        return connection.execute("SELECT pg_database_size(current_database())").fetchall()[0][0]


def measure_on(count: int, s3: minio.Minio) -> Iterator[Row]:
    with (
        local.scratch() as folder,
        postgres.server(durable=True) as database,
        replicas(count, folder, database.url, s3) as running,
        ThreadPoolExecutor(AGENTS) as threads,
    ):
        trials = [start(running, number) for number in range(AGENTS)]
        for trial in trials:
            trial.items = len(trial.bundle().items)
        list(threads.map(work, trials, [range(100, 103)] * AGENTS))
        size, before, began = (
            stored_bytes(database),
            processor_seconds(running, database),
            time.perf_counter(),
        )
        list(threads.map(work, trials, [range(200, 200 + EXPERIMENTS)] * AGENTS))
        seconds, after = time.perf_counter() - began, processor_seconds(running, database)
        done, grown = AGENTS * EXPERIMENTS, stored_bytes(database) - size
        time.sleep(12)
        resting = processor_seconds(running, database)
        time.sleep(IDLE_SECONDS)
        rested = processor_seconds(running, database)
    name = f"{count} replica{'s' * (count > 1)}"
    archive, server = (duration((end - start) / done) for start, end in zip(before, after, strict=True))
    yield Row(
        f"An experiment on {name}",
        f"archive {archive}, PostgreSQL {server}",
        f"{done / seconds:.0f} a second; {grown / done / 1000:.0f} kB",
        "",
        "",
        True,
    )
    archive, server = (
        duration((end - start) / IDLE_SECONDS / AGENTS) for start, end in zip(resting, rested, strict=True)
    )
    yield Row(
        f"A second of a waiting campaign on {name}",
        f"archive {archive}, PostgreSQL {server}",
        "",
        "",
        "",
        True,
    )


def measure() -> Iterator[Row]:
    with minio.server() as s3:
        for count in (1, 2, 4):
            yield from measure_on(count, s3)
