"""A real PostgreSQL server, for as long as the tests run."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import psycopg
import pytest
from sqlalchemy import URL

from tests.support.workspace import free_port


def _programs():
    """Debian keeps the server's programs off the PATH."""
    installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = shutil.which("initdb") or (installed and installed[-1])
    if not initdb:
        pytest.exit("PostgreSQL is not installed: no `initdb` was found.", returncode=1)
    return Path(initdb).resolve().parent


class Postgres:
    def __init__(self, folder, host, port, durable):
        self.folder = folder
        self.url = URL.create("postgresql+psycopg", "collegium", None, host, port, "postgres")
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._settings = f"-h {host} -p {port} -k {folder} -c fsync={'on' if durable else 'off'}"
        if self._user:
            shutil.chown(folder, self._user)
        self._run(
            "initdb", "--username=collegium", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"
        )
        # Pods come from other addresses than this machine's.
        Path(folder, "data/pg_hba.conf").write_text("host all all all trust\n")

    @property
    def pid(self):
        return int(Path(self.folder, "data/postmaster.pid").read_text().split()[0])

    def start(self):
        self._run("pg_ctl", "start", "--wait", f"--log={self.folder}/log", f"--options={self._settings}")

    def crash(self):
        """It writes no checkpoint, and so recovers from its log at the next start."""
        self._run("pg_ctl", "stop", "--mode=immediate")

    def _run(self, program, *arguments):
        command = [_programs() / program, f"--pgdata={self.folder}/data", *arguments]
        subprocess.run(command, user=self._user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def server(host="127.0.0.1", port=None, durable=False):
    with TemporaryDirectory() as folder:
        postgres = Postgres(folder, host, port or free_port(), durable)
        postgres.start()
        try:
            yield postgres
        finally:
            postgres.crash()


def as_written(url):
    """As a person gives it to --database."""
    return url.set(drivername="postgresql").render_as_string()


def empty_database(server_url):
    """Gives the URL of a new schema, which is quicker to make than a new database."""
    name = f"test_{uuid4().hex}"
    with psycopg.connect(str(server_url.set(drivername="postgresql")), autocommit=True) as connection:
        connection.execute(f"CREATE SCHEMA {name}")
    return server_url.update_query_dict({"options": f"-csearch_path={name}"})
